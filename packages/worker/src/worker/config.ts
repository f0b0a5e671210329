import { hostname } from 'node:os';
import { resolve } from 'node:path';
import type { AgentProfile } from '../../../../src/agents/adapters/adapter.ts';
import { pickTeam, type Team } from '../../../../src/agents/team.ts';
import { flagsOf } from '../../../../src/cli/config/flags.ts';
import { resolveSettings } from '../../../../src/cli/config/settings.ts';
import type { Settings } from '../../../../src/runs/settings.ts';
import { UsageError } from '../../../../src/system/errors.ts';
import { Git } from '../../../../src/system/git/git.ts';
import { type Location, locate } from '../../../../src/system/git/locate.ts';
import { Sandbox } from '../../../../src/workspace/sandbox/index.ts';
import { Exchange, refPrefixOf } from '../exchange.ts';

/** The worker's own settings, read once from its flags and files. A run cannot change them. */
export interface WorkerConfig {
  name: string;
  address: string;
  exchange: string;
  startedIn: Location;
  settings: Settings;
  team: Team;
  sandbox: Sandbox;
}

export async function readConfig({ name, ...options }: Record<string, string>): Promise<WorkerConfig> {
  const startedIn = locate(process.cwd());
  const { root } = startedIn;
  const settings = resolveSettings(root, flagsOf(options));
  const { remote } = settings;
  if (!remote)
    throw new UsageError('No Temporal server is configured.', 'Pass --temporal HOST:PORT and --exchange URL.');

  const profiles = new Map(
    [...settings.team.profiles].map(([key, profile]) => [key, withAbsoluteProgram(profile, root)]),
  );
  const team = pickTeam({ ...settings.team, profiles }, root);
  const members = [team.builder, ...team.reviewers, ...team.fallback, ...Object.values(team.steps)];
  const host = members.find((member) => !profiles.get(member)?.adapter);
  if (host)
    throw new UsageError(`${host} is a host agent, which a worker cannot use.`, 'Use an agent CLI or a command agent.');

  return {
    name: (name ?? `${hostname()}-${process.pid}`).replace(/\s+/g, '-'),
    address: remote.address,
    exchange: await resolveExchange(remote.exchange, root),
    startedIn,
    settings,
    team,
    sandbox: await Sandbox.open(settings.sandbox),
  };
}

/** Turns a remote's name or a relative path into a URL that works in any repository, and checks that it is reachable. */
async function resolveExchange(exchange: string, root: string): Promise<string> {
  const git = new Git(root);
  const expanded = await git.text(['ls-remote', '--get-url', '--', exchange]);
  const url = expanded.includes(':') ? expanded : resolve(root, expanded);
  await new Exchange(git, url).list(refPrefixOf('none'));
  return url;
}

/** Agents start in the workspace, where a relative path would run a file that the run has sent. */
function withAbsoluteProgram(profile: AgentProfile, root: string): AgentProfile {
  if (!profile.adapter || !profile.bin?.includes('/')) return profile;
  return { ...profile, bin: resolve(root, profile.bin) };
}
