import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { stringify } from 'yaml';
import { cliNamed } from '../../agents/adapters/registry.ts';
import { defaultBuilder, pickTeam, type Team } from '../../agents/team.ts';
import { isObject, readJson } from '../../system/files.ts';
import { fillTemplate } from '../../system/markdown.ts';
import { packagePath } from '../../system/package.ts';
import { inFolder } from '../../system/text.ts';
import { detectSetupCommand, detectTestCommands } from '../../test-runners/detect.ts';
import { frozenInstall } from '../../test-runners/frozen-install.ts';
import { resolveAgentSettings } from './profiles.ts';
import type { Config } from './schema.ts';

const CHECK_SCRIPTS = ['lint', 'typecheck', 'type-check', 'check'];
const PACKAGE_MANAGERS = /^(npm|pnpm|yarn|bun)\b/;

type Detected = ReturnType<typeof detect>;

/**
 * Looks at files and the PATH, and runs nothing. The project's file would beat the user's own, so it leaves open who
 * works where that one has a say; and who reviews depends on who builds. The commands start in `home`.
 */
export function detect(root: string, own: Config, project = '.', home = root) {
  const team = own.builder ? undefined : detectTeam(root);
  const folder = join(root, project);
  const tests = detectTestCommands(root, project);
  const commands = tests.map(({ run, cwd = '.' }) => {
    const below = relative(home, join(root, cwd));
    return below ? { run, cwd: below } : run;
  });
  const setup = detectSetupCommand(root, tests, home);
  const manifest = readJson(join(folder, 'package.json'));
  const scripts = isObject(manifest) && isObject(manifest.scripts) ? manifest.scripts : {};
  const manager = tests.map(({ run }) => PACKAGE_MANAGERS.exec(run)?.[1]).find(Boolean) ?? 'npm';
  const checks = CHECK_SCRIPTS.filter((name) => name in scripts).map((name) =>
    inFolder(relative(home, folder), `${manager} run ${name}`),
  );
  const unlessEmpty = <T>(items: T[] = []) => (items.length > 0 ? items : undefined);
  return {
    builder: team?.builder,
    reviewers: own.reviewers ? undefined : unlessEmpty(team?.reviewers),
    test: commands.length === 1 ? commands[0] : unlessEmpty(commands),
    setup: setup && frozenInstall(setup, home),
    checks: unlessEmpty(checks),
  };
}

/** None where a run would first say who is billed, which it does not for an agent that the file names. */
function detectTeam(root: string): Team | undefined {
  const agents = resolveAgentSettings(root, {});
  const team = defaultBuilder(agents, root) ? pickTeam(agents, root) : undefined;
  return team?.found?.some((name) => cliNamed(name)?.bills) ? undefined : team;
}

/** What was found is set; what was not is an example in a comment. */
export function renderStarterFile(detected: Detected, schema: string): string {
  const line = (key: keyof Detected, example: string) =>
    detected[key] === undefined ? `# ${key}: ${example}` : stringify({ [key]: detected[key] }, { lineWidth: 0 });
  return fillTemplate(readFileSync(packagePath('templates', 'config.yaml.txt'), 'utf8'), {
    schema,
    builder: line('builder', 'claude'),
    reviewers: line('reviewers', '[gemini, codex]'),
    test: line('test', 'npm test'),
    setup: line('setup', 'npm install'),
    checks: line('checks', '[npm run lint]'),
  });
}
