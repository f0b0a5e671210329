import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { exists, statOf } from '../system/entries.ts';
import { listFolder, readIfPresent, realPath, unlessMissing, writeAtomically } from '../system/files.ts';
import { excludeFileOf } from '../system/git/exclude.ts';
import { locate } from '../system/git/locate.ts';
import { RUN_KINDS } from './store.ts';

export const PLANNING = '.planning/';
/** What a kill in the middle of `writeAtomically` leaves. */
const DRAFTS = '**/*.*.[0-9]*.tmp';

/**
 * The ignore rules for our files in `.planning`, a folder that a project may use and commit too.
 * They name each file, so they also tell which files are ours once the run that wrote them is gone.
 */
export class PlanningRules {
  private readonly gitignore: RuleBlock;
  private readonly exclude?: RuleBlock;

  constructor(
    private readonly root: string,
    private readonly store: string,
  ) {
    const { gitDir } = locate(root);
    this.gitignore = new RuleBlock(join(root, PLANNING, '.gitignore'), '/', 'documents');
    // Linked worktrees share the exclude file, so each has its own block.
    if (gitDir) this.exclude = new RuleBlock(excludeFileOf(gitDir), `/${PLANNING}`, `documents of ${basename(gitDir)}`);
  }

  /** Our files, by their path from the root. If no ignore file lists them, they are taken from the stored runs. */
  get paths(): string[] {
    return this.listed() ?? this.storedFolders().flatMap(filesIn);
  }

  /** Adds rules for these files, and drops the rules for files that are gone. */
  update(added: readonly string[] = []): void {
    const { gitignore, exclude, root } = this;
    const paths = [...new Set([...this.paths.filter((path) => exists(join(root, path))), ...added])].sort();
    const found = gitignore.read();
    const isOurs = (found.paths && found.rest === '') || this.isFromOlderVersion();
    if (paths.length === 0 && !isOurs && !this.listed()) return;
    if (isOurs || !exists(gitignore.file)) {
      gitignore.write('', [`${PLANNING}.gitignore`, ...paths]);
      exclude?.remove();
    } else if (exclude) {
      exclude.write(exclude.read().rest, paths);
      gitignore.remove();
    }
  }

  private listed(): string[] | undefined {
    const paths = this.gitignore.read().paths ?? this.exclude?.read().paths;
    return paths?.filter((path) => path !== `${PLANNING}.gitignore`);
  }

  /** Version 0.1 hid the whole folder. A `*` that was there before our first document is the user's. */
  private isFromOlderVersion(): boolean {
    return readIfPresent(this.gitignore.file) === '*\n' && !this.listed() && this.storedFolders().length > 0;
  }

  /** A pipeline's documents move to the archive with it. Those of other archived runs stay in `.planning`. */
  private storedFolders(): string[] {
    const archived = listFolder(join(this.store, 'archive')).filter((name) => !name.endsWith('-pipeline'));
    return [...RUN_KINDS, ...archived.map((name) => join('archive', name))]
      .map((run) => join(this.store, run, 'documents', PLANNING))
      .filter(exists);
  }
}

/** Our lines in an ignore file. `prefix` is how that file spells the `.planning` folder. */
class RuleBlock {
  private readonly start: string;
  private readonly end = '# angry-ralph: end\n';

  constructor(
    readonly file: string,
    private readonly prefix: string,
    title: string,
  ) {
    this.start = `# angry-ralph: ${title}\n`;
  }

  read(): { paths?: string[]; rest: string } {
    const text = readIfPresent(this.file) ?? '';
    const from = text.indexOf(this.start);
    const to = text.indexOf(this.end, from);
    if (from === -1 || to === -1) return { rest: text };
    const paths = text
      .slice(from, to)
      .split('\n')
      .filter((rule) => rule.startsWith(this.prefix) && !rule.endsWith(DRAFTS))
      .map((rule) => PLANNING + rule.slice(this.prefix.length).replace(/\\(.)/g, '$1'));
    return { paths, rest: text.slice(0, from) + text.slice(to + this.end.length) };
  }

  write(rest: string, paths: readonly string[]): void {
    // Reviewers choose the names of their probes, so a name may hold any character.
    const names = paths.map((path) => path.slice(PLANNING.length).replace(/[\\*?[]/g, '\\$&'));
    const rules = [DRAFTS, ...names].map((name) => `${this.prefix}${name.replaceAll('\n', '?')}\n`);
    this.save([rest.replace(/[^\n]$/, '$&\n'), this.start, ...rules, this.end].join(''));
  }

  remove(): void {
    const { paths, rest } = this.read();
    if (paths) this.save(rest);
  }

  private save(text: string): void {
    if (text !== readIfPresent(this.file)) writeAtomically(realPath(this.file), text, { durable: false });
  }
}

function filesIn(folder: string): string[] {
  const names = unlessMissing(() => readdirSync(folder, { recursive: true, encoding: 'utf8' })) ?? [];
  return names.filter((name) => statOf(join(folder, name))?.isFile()).map((name) => PLANNING + name);
}
