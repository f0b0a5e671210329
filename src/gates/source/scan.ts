import { surplus } from '../../system/collections.ts';
import { dependencyFolderOf, isLockFile } from '../../system/paths.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import type { GateName, RuleOf } from '../rules.ts';
import { isDocPath, looksGenerated, vendoredFolderOf } from './file-kinds.ts';

/** What a rule found in one version of a file. */
export interface Match<Gate extends GateName = GateName> extends Pick<GateFinding, 'message' | 'remedy' | 'certain'> {
  rule: RuleOf<Gate>;
  line: number;
  /** The first and last line of what was matched, where that is more than `line`. */
  span?: [number, number];
  /** What was matched, in a form that outlasts reformatting. */
  identity: string;
}

type Scanner<Gate extends GateName> = (path: string, text: string, file: ChangedFile) => Promise<Match<Gate>[]>;

/** The matches that a change brought into the project's own source. */
export async function scanChange<Gate extends GateName>(
  gate: Gate,
  files: ChangedFile[],
  scan: Scanner<Gate>,
): Promise<GateFinding<Gate>[]> {
  const oldTexts = new Map(files.map(({ path, before }) => [path, before]));
  const doubted = new Set<string>();
  const findings: GateFinding<Gate>[] = [];
  for (const file of files) {
    const { path, after } = file;
    if (after === undefined || file.addedLines.size === 0 || !isSource(path)) continue;
    const before = oldTexts.get(file.renamedFrom ?? path);
    if (
      before !== undefined &&
      isVendoredOrGenerated(file.renamedFrom ?? path, before) &&
      isVendoredOrGenerated(path, after)
    )
      continue;
    const owner = vendoredFolderOf(path) ?? path;
    if (doubted.has(owner)) continue;

    const matches = await scan(path, after, file);
    if (!matches.some((match) => touchesAddedLine(match, file))) continue;
    const found = newMatches(matches, before === undefined ? [] : await scan(path, before, file), file)
      .sort((a, b) => a.line - b.line)
      .map(
        ({ rule, line, span, identity, ...verdict }): GateFinding<Gate> => ({
          gate,
          rule,
          file: path,
          line,
          ...verdict,
        }),
      );
    if (!isVendoredOrGenerated(path, after)) findings.push(...found);
    else {
      // Anybody can write "generated" at the top of a file, so a new claim is put to the reviewer, once.
      const worst = found.find(({ certain }) => certain);
      if (!worst) continue;
      doubted.add(owner);
      findings.push(unverifiedGeneratedClaim(worst));
    }
  }
  return findings;
}

function isSource(path: string): boolean {
  return !isDocPath(path) && !isLockFile(path) && !dependencyFolderOf(path);
}

function isVendoredOrGenerated(path: string, text: string): boolean {
  return vendoredFolderOf(path) !== undefined || looksGenerated(path, text);
}

function touchesAddedLine({ line, span: [first, last] = [line, line] }: Match, { addedLines }: ChangedFile): boolean {
  for (let at = first; at <= last; at++) if (addedLines.has(at)) return true;
  return false;
}

/** A reformatted line counts as added, so matches that the old version had too are left out. */
function newMatches<Found extends Match>(matches: Found[], oldMatches: Found[], file: ChangedFile): Found[] {
  const keyOf = ({ rule, identity }: Match) => `${rule} ${identity.replace(/[\s'"`;,()]/g, '')}`;
  const touched = matches.filter((match) => touchesAddedLine(match, file));
  const untouched = matches.filter((match) => !touchesAddedLine(match, file));
  return surplus(touched, surplus(oldMatches, untouched, keyOf), keyOf);
}

function unverifiedGeneratedClaim<Gate extends GateName>(finding: GateFinding<Gate>): GateFinding<Gate> {
  return {
    ...finding,
    message: `${finding.message} The file is newly presented as vendored or generated.`,
    remedy: `Check that it is. If not: ${finding.remedy}`,
    certain: false,
  };
}
