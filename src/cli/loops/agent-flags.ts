import { findProgram } from '../../agents/adapters/inspect.ts';
import { CLI_NAMES } from '../../agents/port.ts';
import type { TeamWishes } from '../../agents/team.ts';
import type { Invocation } from '../../runs/run.ts';
import type { RunKind } from '../../state/store.ts';

interface AgentFlags {
  model?: string;
  codex_bin?: string;
}

/** Adds `--model` and `--codex-bin`. A run keeps them with its other flags, but they are no configuration keys. */
export function withAgentFlags(invocation: Invocation, kind: RunKind, typed: AgentFlags = {}): Invocation {
  const given = Object.entries(typed).filter(([, value]) => value);
  return {
    ...invocation,
    flags: { ...invocation.flags, ...Object.fromEntries(given) },
    resolveSettings({ model, codex_bin, ...flags }) {
      const settings = invocation.resolveSettings(flags);
      const own = { model, codex_bin } as AgentFlags;
      return { ...settings, team: chooseTeam(settings.team, kind, own, invocation.location.root) };
    },
  };
}

function chooseTeam(wishes: TeamWishes, kind: RunKind, { model, codex_bin }: AgentFlags, root: string): TeamWishes {
  const profiles = new Map(wishes.profiles);
  for (const [name, profile] of profiles) {
    if (codex_bin && profile.kind === 'cli' && profile.cli === 'codex')
      profiles.set(name, { ...profile, bin: codex_bin });
  }
  const isInstalled = (name: string) => {
    const profile = profiles.get(name);
    return profile !== undefined && profile.kind !== 'host' && findProgram(profile, root) !== undefined;
  };
  const preferred = kind === 'work' ? ['codex', ...CLI_NAMES] : CLI_NAMES;
  const builder = wishes.builder ?? (codex_bin ? 'codex' : preferred.find(isInstalled));
  const profile = profiles.get(builder ?? '');
  if (model && profile?.kind === 'cli') profiles.set(profile.name, { ...profile, model });
  // Another agent reviews only where the user named one.
  return { ...wishes, profiles, builder, reviewers: kind === 'work' ? (wishes.reviewers ?? []) : [] };
}
