import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type AgentProfile, CLI_NAMES } from '../../agents/port.ts';
import type { TeamWishes } from '../../agents/team.ts';
import { UsageError } from '../../system/errors.ts';
import type { Config } from './schema.ts';

const BUILT_IN = [...CLI_NAMES, 'host'] as const;

export function resolveTeamWishes(root: string, config: Config): TeamWishes {
  const { agents = {}, builder, reviewers, fallback = [], steps = {} } = config;
  const profiles = new Map(
    [...BUILT_IN, ...Object.keys(agents)].map((name) => [name, resolveProfile(root, name, agents)]),
  );
  const assigned = Object.entries(steps).flatMap(([step, agent]) => (agent ? [[step, agent] as const] : []));
  return { profiles, builder, reviewers, fallback, steps: Object.fromEntries(assigned) };
}

/** A second profile of a built-in starts from the first one's settings. */
function resolveProfile(root: string, name: string, agents: NonNullable<Config['agents']>): AgentProfile {
  const { use = BUILT_IN.find((known) => known === name), command, ...own } = agents[name] ?? {};
  if (command) {
    const misplaced = (['use', 'model', 'bin', 'args'] as const).find((key) => agents[name]?.[key] !== undefined);
    if (misplaced)
      throw new UsageError(
        `agents.${name} has both command and ${misplaced}.`,
        `Remove ${misplaced}: a command agent's arguments all go in command.`,
      );
    return {
      kind: 'command',
      name,
      command,
      env: own.env,
      errors: own.errors,
      sandboxWrite: absolutePaths(root, own.sandbox_write),
    };
  }
  if (!use)
    throw new UsageError(
      `agents.${name} does not say what to run.`,
      `Give it a command, or use: ${BUILT_IN.join(', ')}.`,
    );
  if (use === 'host') return { kind: 'host', name };
  const { model, bin, args, errors, sandbox_write, allow_overage } = { ...agents[use], ...own };
  return {
    kind: 'cli',
    name,
    cli: use,
    model,
    bin,
    args,
    errors,
    allowOverage: allow_overage,
    sandboxWrite: absolutePaths(root, sandbox_write),
    env: { ...agents[use]?.env, ...own.env },
  };
}

/** From the home folder after `~/`, else from the repository's root. */
export function absolutePaths(root: string, paths: readonly string[] = []): string[] {
  return paths.map((path) => resolve(root, path.replace(/^~(?=\/|$)/, homedir())));
}
