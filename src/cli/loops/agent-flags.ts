import { takesModel } from '../../agents/adapters/adapter.ts';
import { type AgentSettings, defaultBuilder } from '../../agents/team.ts';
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

function chooseTeam(
  agents: AgentSettings,
  kind: RunKind,
  { model, codex_bin }: AgentFlags,
  root: string,
): AgentSettings {
  const profiles = new Map(agents.profiles);
  for (const [name, profile] of profiles) {
    if (codex_bin && profile.adapter && profile.adapter.name === 'codex')
      profiles.set(name, { ...profile, bin: codex_bin });
  }
  const chosen = { ...agents, profiles, prefers: kind === 'work' ? 'codex' : undefined };
  const builder = agents.builder ?? (codex_bin ? 'codex' : undefined);
  const profile = profiles.get(builder ?? defaultBuilder(chosen, root) ?? '');
  if (model && profile && takesModel(profile)) profiles.set(profile.name, { ...profile, model });
  // Another agent reviews only where the user named one.
  return { ...chosen, builder, reviewers: kind === 'work' ? (agents.reviewers ?? []) : [] };
}
