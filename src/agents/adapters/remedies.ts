import { type ProblemKind, programOf, type SpawnedProfile } from './adapter.ts';

/** What a person can do about a failure that trying again cannot fix. */
export function remedyFor(kind: ProblemKind, profile: SpawnedProfile): string {
  const { adapter } = profile;
  const setting = (key: string) => `\`agents.${profile.base ?? profile.name}.${key}\` in angry-ralph.yaml`;
  const program = `\`${adapter.install ? adapter.name : programOf(profile)}\``;
  const general: Partial<Record<ProblemKind, string>> = {
    login: `Log ${program} in, or give it a valid key through ${setting('env')}.`,
    billing: `Add credit to the account that ${program} uses, or choose another agent.`,
    account: `Log ${program} in to an account that may use it, or choose another agent.`,
  };
  if (profile.base) general.model = `Name a model that your account can use, as in ${profile.base}:MODEL.`;
  const known = adapter.remedies?.[kind] ?? general[kind];
  if (known) return known;
  if (!adapter.install) {
    const action =
      kind === 'missing'
        ? `Install ${program} and make it executable`
        : `Run ${program} by hand and fix what it reports`;
    return `${action}, or correct ${setting(kind === 'model' && profile.model ? 'model' : adapter.name)}.`;
  }

  const install = `\`${adapter.install}\``;
  switch (kind) {
    case 'missing':
      return `Install it with ${install}, or point ${setting('bin')} at it.`;
    case 'model':
      return `Name a model that your account can use as ${setting('model')}, or remove that key.`;
    case 'trust':
      return `Start ${program} once in the repository and trust the folder, or update it with ${install}.`;
    case 'setup':
      return `Update it with ${install}, and check its own configuration and ${setting('args')}.`;
    case 'policy':
      return `Remove what overrides the read-only policy (${adapter.name}'s system policies, or ${setting('args')}), or choose other reviewers with --reviewers.`;
    default:
      return `Run ${program} by hand and fix what it reports, or change ${setting('errors')} if this needs no person.`;
  }
}
