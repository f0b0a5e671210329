import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { type AgentProfile, takesModel } from '../../agents/adapters/adapter.ts';
import { adapterFor, CLI_NAMES, cliNamed } from '../../agents/adapters/registry.ts';
import type { AgentSettings } from '../../agents/team.ts';
import { UsageError } from '../../system/errors.ts';
import type { Config } from './schema.ts';

const BUILT_IN = [...CLI_NAMES, 'host'];
const MISPLACED = { command: ['acp', 'use', 'model', 'bin', 'args'], acp: ['use', 'bin', 'args'] } as const;

export function resolveAgentSettings(root: string, config: Config): AgentSettings {
  const { agents = {}, builder, reviewers, fallback = [], steps = {} } = config;
  const profiles = new Map(
    [...BUILT_IN, ...Object.keys(agents)].map((name) => [name, resolveProfile(root, name, config)]),
  );
  const named = (text: string) => addModelProfile(text, profiles);
  const assigned = Object.entries(steps).flatMap(([step, agent]) => (agent ? [[step, named(agent)] as const] : []));
  return {
    profiles,
    builder: builder && named(builder),
    reviewers: reviewers?.map(named),
    fallback: fallback.map(named),
    steps: Object.fromEntries(assigned),
  };
}

/** `claude:sonnet` is claude with that model. Returns the new profile's name, which is safe as a file name. */
function addModelProfile(text: string, profiles: Map<string, AgentProfile>): string {
  const [, base = text, model] = /^([^:]+):(.*)$/.exec(text) ?? [];
  const profile = profiles.get(base);
  if (model === undefined || !profile) return base;
  if (!model) throw new UsageError(`"${text}" names no model.`, `Write ${base}:MODEL, or just ${base}.`);
  if (!takesModel(profile))
    throw new UsageError(`"${text}" names a model, but ${base} does not take a model.`, `Write just ${base}.`);
  let name = `${base}-${model.replace(/[^\w-]+/g, '-')}`;
  const isTaken = (other?: AgentProfile) => other && !(other.adapter && other.base === base && other.model === model);
  while (isTaken(profiles.get(name))) name += '_';
  profiles.set(name, { ...profile, name, base, model });
  return name;
}

/** A second profile of a built-in starts from the first one's settings. */
function resolveProfile(root: string, name: string, { agents = {}, sandbox_write: shared = [] }: Config): AgentProfile {
  const own = agents[name] ?? {};
  const opened = (paths: string[] = []) => absolutePaths(root, [...shared, ...paths]);
  for (const protocol of ['command', 'acp'] as const) {
    const [bin, ...args] = own[protocol] ?? [];
    if (bin === undefined) continue;
    const misplaced = MISPLACED[protocol].find((key) => own[key] !== undefined);
    if (misplaced)
      throw new UsageError(
        `agents.${name} has both ${protocol} and ${misplaced}.`,
        `Remove ${misplaced}: the program and all its arguments go in ${protocol}.`,
      );
    const { model, env, errors } = own;
    return {
      name,
      adapter: adapterFor(protocol, bin),
      bin,
      args,
      model,
      env,
      errors,
      sandboxWrite: opened(own.sandbox_write),
    };
  }
  const { use = name } = own;
  if (use === 'host') return { name };
  const adapter = cliNamed(use);
  if (!adapter)
    throw new UsageError(
      `agents.${name} does not say what to run.`,
      `Give it a command, acp, or use: ${BUILT_IN.join(', ')}.`,
    );
  const { model, bin, args, errors, sandbox_write, allow_overage: allowOverage } = { ...agents[use], ...own };
  const env = { ...agents[use]?.env, ...own.env };
  return { name, adapter, model, bin, args, errors, allowOverage, sandboxWrite: opened(sandbox_write), env };
}

/** Resolves `~/` against the home folder, and other relative paths against the repository's root. */
export function absolutePaths(root: string, paths: readonly string[] = []): string[] {
  return paths.map((path) => resolve(root, path.replace(/^~(?=\/|$)/, homedir())));
}
