import { join, resolve } from 'node:path';
import { foldersAbove } from '../system/files.ts';
import { type Script, scriptOf, scriptsOfPackages } from './scripts.ts';
import { type ShellCommand, splitCommands } from './shell-commands.ts';
import { isUnreadRunner } from './unread.ts';

const MAX_NESTING = 8;
const ASSIGNMENT = /^\w+=/;
const WRAPPER =
  /^(env|cross-env|time|exec|c8|nyc|npx( --no(-install)?)?|bunx|(npm|pnpm|yarn) exec( --)?|(poetry|pipenv) run|uv run( --(package|with|extra|group|python) \S+| --(?!directory|script)\S+)*)$/;
const JVM_TESTS = /^\S*(mvn|gradle)w? (.* )?\S*(test|verify|check)( |$)/;
const PYTHON = '(?:python[\\d.]*|coverage run)';
const RUNNERS: Record<string, string> = {
  'node:test': '(?:node|tsx)(?: (?:-r|--require|--import|--loader|--env-file) \\S+| --(?!run)\\S+)* --test',
  vitest: 'vitest',
  jest: 'jest|react-scripts test',
  mocha: 'mocha',
  bun: 'bun test',
  pytest: `pytest|${PYTHON} -m pytest`,
  unittest: `${PYTHON} (?:-m unittest|manage\\.py test)`,
  go: 'go(?: -C \\S+)? test',
  playwright: 'playwright test',
  nextest: 'cargo(?: \\+\\S+)? nextest r(?:un)?',
  cargo: 'cargo(?: \\+\\S+)? t(?:est)?',
};

const MAY_HOLD_RUNNER = new RegExp(`\\b(${Object.values(RUNNERS).join('|')}|mvnw?|gradlew?|npm|pnpm|yarn)\\b`);

/** The state of the shell when a command starts. */
interface Scope {
  cwd: string;
  /** Commands that set variables. */
  exports: string[];
  /** Folders ahead of the PATH. */
  bins: string[];
  /** A command may have changed the shell in a way that we cannot repeat. */
  isUnknown?: boolean;
}

export type RunnerStep = { kind: 'runner'; text: string; runner: string } & Scope;

/** One thing that a test command does. */
export type Step = RunnerStep | { kind: 'other'; text: string } | { kind: 'packages'; text: string; each: Step[][] };

/**
 * Reads a test command, through package scripts, Makefiles and shell scripts. What cannot be read is an `other` step.
 */
export function stepsOf(commandLine: string, cwd: string): Step[] {
  return read(commandLine, { cwd, exports: [], bins: [] }, 0) ?? [{ kind: 'other', text: commandLine }];
}

export function containsRunner(step: Step): boolean {
  if (step.kind === 'packages') return step.each.flat().some(containsRunner);
  return step.kind === 'runner' || JVM_TESTS.test(step.text) || isUnreadRunner(step.text);
}

/** Returns the text of every command, including those run in each package. */
export function textsOf(steps: Step[]): string[] {
  return steps.flatMap((step) => (step.kind === 'packages' ? textsOf(step.each.flat()) : step.text));
}

/** Returns the commands that run tests whose results we cannot read. */
export function unreadIn(steps: Step[]): string[] {
  return steps.flatMap((step) => {
    if (step.kind === 'packages') return unreadIn(step.each.flat());
    return step.kind === 'other' && isUnreadRunner(step.text) ? step.text : [];
  });
}

/** Running a subset is safe only if nothing follows the runners: `test && deploy` expects the whole suite to pass. */
export function endsWithRunners(steps: Step[]): boolean {
  const isSafe = (step: Step) => (step.kind === 'packages' ? step.each.every(endsWithRunners) : step.kind === 'runner');
  return steps.some(containsRunner) && steps.slice(steps.findIndex(containsRunner)).every(isSafe);
}

function read(text: string, outer: Scope, depth: number): Step[] | undefined {
  const parts = depth < MAX_NESTING ? splitCommands(text) : undefined;
  const scopes = [{ ...outer }];
  return parts?.flatMap((part) => {
    const scope = scopes.at(-1) ?? { ...outer };
    if (part === '(') scopes.push({ ...scope });
    else if (part === ')') scopes.pop();
    else if (!changesScope(part, scope)) return readCommand(part, scope, depth);
    return [];
  });
}

/** Applies a `cd` or a variable assignment to `scope`. Returns true if the command does only that, or only prints. */
function changesScope({ text, words: [program = '', ...args] }: ShellCommand, scope: Scope): boolean {
  if (/[|<>]|\$\(/.test(text)) return false;
  if (program === 'cd' && /^[^$~*-][^$*]*$/.test(args[0] ?? '')) scope.cwd = resolve(scope.cwd, args[0] ?? '');
  else if (/^(export|unset)$/.test(program) || [program, ...args].every((word) => ASSIGNMENT.test(word)))
    scope.exports = [...scope.exports, text];
  else return /^(echo|printf|set)$/.test(program);
  return true;
}

function readCommand({ text, words: all }: ShellCommand, scope: Scope, depth: number): Step[] {
  const other: Step[] = [{ kind: 'other', text }];
  const words = unwrapped(all);
  if (/^(cd|pushd|popd|source|\.|export|)$/.test(words[0] ?? '')) scope.isUnknown = true;
  if (text.includes('$(') || text.replace(/'[^']*'|"[^"]*"/g, '').includes('|')) return other;
  const assignments = text.match(/(?<=^(?:(?:cross-)?env |\w+=\S* )*)\w+=(?:'[^']*'|"[^"]*"|\S)*/g) ?? [];
  const exports = [...scope.exports, ...assignments.map((assignment) => `export ${assignment}`)];
  const enter = ({ text: body, cwd, isPackageScript }: Script): Step[] => {
    const bins = isPackageScript ? binsAbove(cwd) : scope.bins;
    const steps = read(body, { ...scope, cwd, exports, bins }, depth + 1);
    return steps ?? [{ kind: 'other', text: body.replace(/^\(|\n\)$/g, '').trim() }];
  };

  const line = words.join(' ');
  const script = line.startsWith('bun test') ? undefined : scriptOf(words, scope.cwd);
  if (script) {
    const steps = enter(script);
    // A script of tests in plain shell is a runner itself.
    const isOwnRunner =
      isUnreadRunner(text) && !steps.some((step) => step.kind !== 'other' || MAY_HOLD_RUNNER.test(step.text));
    return isOwnRunner ? other : steps;
  }
  const packages = scriptsOfPackages(line.startsWith('pnpm turbo') ? words.slice(1) : words, scope.cwd);
  if (packages) return [{ kind: 'packages', text, each: packages.map(enter) }];
  const isRunner = (pattern: string) => new RegExp(`^(?:pnpm |yarn |\\S*/)?(?:${pattern})(?: |$)`).test(line);
  const runner = Object.entries(RUNNERS).find(([, pattern]) => isRunner(pattern))?.[0];
  return runner ? [{ kind: 'runner', text, runner, ...scope }] : other;
}

/** Strips leading variable assignments and wrappers such as `npx`. */
function unwrapped(words: string[]): string[] {
  if (ASSIGNMENT.test(words[0] ?? '')) return unwrapped(words.slice(1));
  const last = words.findLastIndex((_, index) => WRAPPER.test(words.slice(0, index + 1).join(' ')));
  return last === -1 ? words : unwrapped(words.slice(last + 1));
}

function binsAbove(folder: string): string[] {
  return [folder, ...foldersAbove(folder)].map((place) => join(place, 'node_modules/.bin'));
}
