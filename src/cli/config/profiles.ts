import { type AgentProfile, CLI_NAMES } from '../../agents/port.ts';
import type { TeamWishes } from '../../agents/team.ts';
import { UsageError } from '../../system/errors.ts';
import type { Config } from './schema.ts';

const BUILT_IN = [...CLI_NAMES, 'host'] as const;

export function resolveTeamWishes({ agents = {}, builder, reviewers, fallback = [], steps = {} }: Config): TeamWishes {
  const profiles = new Map([...BUILT_IN, ...Object.keys(agents)].map((name) => [name, resolveProfile(name, agents)]));
  const assigned = Object.entries(steps).flatMap(([step, agent]) => (agent ? [[step, agent] as const] : []));
  return { profiles, builder, reviewers, fallback, steps: Object.fromEntries(assigned) };
}

/** A second profile of a built-in starts from the first one's settings. */
function resolveProfile(name: string, agents: NonNullable<Config['agents']>): AgentProfile {
  const { use = BUILT_IN.find((known) => known === name), command, ...own } = agents[name] ?? {};
  if (command) {
    const misplaced = (['use', 'model', 'bin', 'args'] as const).find((key) => agents[name]?.[key] !== undefined);
    if (misplaced)
      throw new UsageError(
        `agents.${name} has both command and ${misplaced}.`,
        `Remove ${misplaced}: a command agent's arguments all go in command.`,
      );
    return { kind: 'command', name, command, env: own.env, errors: own.errors };
  }
  if (!use)
    throw new UsageError(
      `agents.${name} does not say what to run.`,
      `Give it a command, or use: ${BUILT_IN.join(', ')}.`,
    );
  if (use === 'host') return { kind: 'host', name };
  const { model, bin, args, errors } = { ...agents[use], ...own };
  return { kind: 'cli', name, cli: use, model, bin, args, errors, env: { ...agents[use]?.env, ...own.env } };
}
