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
 * Detects settings from files and the PATH, without running anything. Commands are relative to `home`.
 * The project's file overrides the user's, so agents that the user has configured are left out. If that includes the
 * builder, the reviewers are left out too, since they depend on it.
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

/** Returns no team if a member has a billing warning, because naming it in the file would suppress that warning. */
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
