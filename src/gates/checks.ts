import { surplus } from '../system/collections.ts';
import { oneLine } from '../system/text.ts';
import type { ChangedFile } from './change.ts';
import type { GateFinding } from './finding.ts';
import { isTestSupportPath, isThirdParty } from './source/file-kinds.ts';
import { scanChange } from './source/scan.ts';
import { lineOf, parseTree, walk } from './source/tree/tree.ts';

const SILENCER =
  /@ts-(ignore|nocheck|expect-error)|(es|ox)lint-disable|biome-ignore|(type|pyright|ty): ?ignore|mypy: ?(ignore|disable)|\bnoqa\b|pylint: ?disable|\bno(lint|sec)\b|^#!?\[allow\(|^@SuppressWarnings/;
const CHECK_SETTINGS =
  /(^|\/)([jt]sconfig[\w.-]*\.json|\.?eslint(rc|ignore|\.config)[\w.]*|biome\.jsonc?|\.?(ruff|clippy)\.toml|\.?mypy\.ini|\.flake8|\.?pylintrc|pyrightconfig\.json|\.golangci\.\w+)$/;
const SHARED_SETTINGS = /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/;
const CHECK_SECTION = /^\[.*\b(mypy|ruff|pyright|flake8|pylint|lints)\b/;
const TURNS_OFF = /\b(checkJs|strict)\W+false|\b(noCheck|ignore_errors)\W+true/i;
const LOOSE = /\b(false|off|warn|allow)\b|ignore|exclude|disable|skip|: ?0\b/i;
const STRICT = /\b(true|error|deny)\b|strict|recommended|select|include/i;

const REMEDY = 'Check that it hides no fault.';

export function commitHookFinding(output: string): GateFinding {
  const message = `The project's pre-commit hook refused the code:\n${output}\n`;
  const remedy = 'Fix what it reports. It is never bypassed.';
  return { gate: 'checks', rule: 'commit-hook', message, remedy, certain: true };
}

/** Reports new suppression comments and loosened lint settings. There may be a good reason, so it is never certain. */
export async function judgeSilencing(files: ChangedFile[]): Promise<GateFinding[]> {
  const silenced = await scanChange('checks', files, async (path, text) => {
    if (isTestSupportPath(path) || !new RegExp(SILENCER, 'm').test(text.replace(/^[ \t]+/gm, ''))) return [];
    const parsed = await parseTree(path, text);
    const marks = walk(parsed?.root).flatMap((node) =>
      /attribute_item|^annotation/.test(node.type) ? node : (node.comments ?? []),
    );
    return marks.flatMap((mark) => {
      const identity = SILENCER.exec(mark.text)?.[0];
      if (!identity) return [];
      const message = `\`${oneLine(mark.text, 80)}\` silences a check.`;
      return { rule: 'silenced' as const, line: lineOf(mark), identity, message, remedy: REMEDY, certain: false };
    });
  });
  return [...silenced, ...files.flatMap(loosened)];
}

function loosened({ path, before, after }: ChangedFile): GateFinding[] {
  if (isTestSupportPath(path) || isThirdParty(path)) return [];
  const older = settingsIn(path, before);
  const newer = settingsIn(path, after);
  const key = (line: string) => line.replace(/[\s'",]/g, '');
  const gained = surplus(newer, older, key).find((line) => (older.length > 0 ? LOOSE : TURNS_OFF).test(line));
  const lost = surplus(older, newer, key).find((line) => STRICT.test(line) && !LOOSE.test(line));
  if (!gained && !lost) return [];
  const message = `A check's settings may have been loosened: \`${oneLine(gained ?? lost ?? '', 100)}\` is ${gained ? 'new' : 'gone'}.`;
  return [{ gate: 'checks', rule: 'loosened', file: path, message, remedy: REMEDY, certain: false }];
}

/** Returns one string per setting. Each entry of a list becomes `name: entry`. */
function settingsIn(path: string, text = ''): string[] {
  const sections = SHARED_SETTINGS.test(path)
    ? text.split(/^(?=\[)/m).filter((section) => CHECK_SECTION.test(section))
    : [];
  const own = (CHECK_SETTINGS.test(path) ? text : sections.join('')).replace(/(^|\s)(#|\/\/).*/g, '');
  const spelled = own.replace(/([\w-]+)["']? ?[:=] ?\[([^[\]{}]*)\]/g, (_, name: string, list: string) =>
    list.replace(/[^,\s][^,]*/g, (entry) => `\n${name}: ${entry}`),
  );
  const lines = spelled.split(/[\n,{}]/).flatMap((line) => line.trim() || []);
  return path.endsWith('ignore') ? lines.map((line) => `ignore: ${line}`) : lines;
}
