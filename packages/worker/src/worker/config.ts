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
import { Exchange, refsOfRun } from '../exchange.ts';

/** Read once, from the worker's own flags and files. Nothing that a run sends can change it. */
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
  if (!remote) throw new UsageError('No Temporal server is named.', 'Pass --temporal HOST:PORT and --exchange URL.');

  const profiles = new Map(
    [...settings.team.profiles].map(([key, profile]) => [key, withAbsoluteProgram(profile, root)]),
  );
  const team = pickTeam({ ...settings.team, profiles }, root);
  const members = [team.builder, ...team.reviewers, ...team.fallback, ...Object.values(team.steps)];
  const host = members.find((member) => !profiles.get(member)?.adapter);
  if (host) throw new UsageError(`${host} is a host agent, which a worker cannot use.`, 'Name a CLI or a command.');

  const git = new Git(root);
  // The worker's own repositories have no remotes, so a remote's name would mean nothing there.
  const url = await git.text(['ls-remote', '--get-url', '--', remote.exchange]);
  const exchange = url.includes(':') ? url : resolve(root, url);
  await new Exchange(git, exchange).list(refsOfRun('none'));
  return {
    name: (name ?? `${hostname()}-${process.pid}`).replace(/\s+/g, '-'),
    ...{ address: remote.address, exchange, startedIn, settings, team },
    sandbox: await Sandbox.open(settings.sandbox),
  };
}

/** Agents start in the workspace, where a relative path would name a file that the run has sent. */
function withAbsoluteProgram(profile: AgentProfile, root: string): AgentProfile {
  return profile.adapter && profile.bin?.includes('/') ? { ...profile, bin: resolve(root, profile.bin) } : profile;
}
