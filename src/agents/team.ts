import { UsageError } from '../system/errors.ts';
import { didYouMean } from '../system/suggest.ts';
import { type AgentProfile, type Problem, programOf } from './adapters/adapter.ts';
import { findProgram } from './adapters/inspect.ts';
import { CLI_NAMES, CLIS, cliNamed } from './adapters/registry.ts';

const REVIEWER_PREFERENCE = [...new Set(['gemini', 'codex', ...CLI_NAMES])];
const MAX_DEFAULT_REVIEWERS = 2;

/** What the user asked for. */
export interface AgentSettings {
  profiles: ReadonlyMap<string, AgentProfile>;
  builder?: string;
  /** The default builder, if it is installed. */
  prefers?: string;
  reviewers?: string[];
  steps: Record<string, string>;
  fallback: string[];
}

/** Every name is a key of `profiles`. */
export interface Team extends AgentSettings {
  /** If set, the builder reviews only when no other agent does. */
  isOneReviewerEnough?: boolean;
  builder: string;
  reviewers: string[];
  /** Reviewers that were asked for and are not installed. */
  absent: string[];
  /** The agents that were chosen automatically. */
  found?: string[];
}

/** Fills in what the user left open from what is installed. Any one CLI is enough. */
export function pickTeam(settings: AgentSettings, root: string): Team {
  refuseUnknown(settings);
  const isPresent = (name: string) => isInstalled(settings.profiles.get(name), root);
  const builder = settings.builder ?? defaultBuilder(settings, root);
  if (!builder) throw noAgent(settings, root);
  if (!isPresent(builder)) throw notInstalled(builder, settings, '--builder');
  for (const [step, name] of Object.entries(settings.steps))
    if (!isPresent(name)) throw notInstalled(name, settings, `steps.${step}`);

  const others = REVIEWER_PREFERENCE.filter((name) => !isSameProgram(settings.profiles.get(builder), name));
  const reviewers = settings.reviewers ?? candidates(others, settings, root).slice(0, MAX_DEFAULT_REVIEWERS);
  return {
    ...settings,
    builder,
    reviewers: [...new Set(reviewers.filter(isPresent))],
    absent: reviewers.filter((name) => !isPresent(name)),
    fallback: settings.fallback.filter(isPresent),
    found: [...(settings.builder ? [] : [builder]), ...(settings.reviewers ? [] : reviewers)],
  };
}

export function defaultBuilder(settings: AgentSettings, root: string): string | undefined {
  return candidates(settings.prefers ? [settings.prefers, ...CLI_NAMES] : CLI_NAMES, settings, root)[0];
}

export function likelyProblemOf(profile: AgentProfile | undefined): Problem | undefined {
  return profile?.adapter?.likelyProblem?.({ ...process.env, ...profile.env });
}

/** Who does which step. */
export type Roles = Pick<Team, 'builder' | 'reviewers' | 'steps' | 'isOneReviewerEnough'>;

export function agentFor(team: Roles, step: string): string {
  return team.steps[step] ?? team.builder;
}

/** Who reviews besides the builder. */
export function reviewersFor(team: Roles, step: string): string[] {
  const named = team.steps[step];
  return (named ? [named] : team.reviewers).filter((name) => name !== team.builder);
}

export function isSameProgram(profile: AgentProfile | undefined, cli: string): boolean {
  if (profile?.adapter) return profile.adapter.name === cli;
  // A host's own CLI is no second opinion, and its headless calls may be billed apart.
  return profile !== undefined && Boolean(process.env[cliNamed(cli)?.sessionVariable ?? '']);
}

/** The agents that may be chosen automatically. Those with a likely problem come last. */
function candidates(names: string[], { profiles }: AgentSettings, root: string): string[] {
  // A CLI with a billing warning is chosen only if its name is not redefined and it has no likely problem.
  const isFit = (name: string) =>
    !cliNamed(name)?.bills || (profiles.get(name)?.adapter?.name === name && !likelyProblemOf(profiles.get(name)));
  const rank = (name: string) => Number(likelyProblemOf(profiles.get(name)) !== undefined);
  return names.filter((name) => isInstalled(profiles.get(name), root) && isFit(name)).sort((a, b) => rank(a) - rank(b));
}

function isInstalled(profile: AgentProfile | undefined, root: string): boolean {
  return profile !== undefined && (!profile.adapter || findProgram(profile, root) !== undefined);
}

function refuseUnknown({ profiles, builder, reviewers, fallback, steps }: AgentSettings): void {
  const named = [builder, ...(reviewers ?? []), ...fallback, ...Object.values(steps)];
  const unknown = named.find((name) => name !== undefined && !profiles.has(name));
  if (!unknown) return;
  throw new UsageError(
    `"${unknown}" is an unknown agent.`,
    `${didYouMean(unknown, [...profiles.keys()])} Others are defined under agents in angry-ralph.yaml.`,
  );
}

function noAgent({ profiles }: AgentSettings, root: string): UsageError {
  const name = CLI_NAMES.find((each) => isInstalled(profiles.get(each), root));
  if (name) {
    const { message = '', remedy = '' } = likelyProblemOf(profiles.get(name)) ?? {};
    return new UsageError(
      `No agent was chosen, though ${name} is installed. ${message}`.trim(),
      `${remedy} To use it as it is, pass --builder ${name}.`.trim(),
    );
  }
  return new UsageError(
    `No agent was found: none of ${CLI_NAMES.join(', ')} is on the PATH.`,
    `Install one (${CLIS[0]?.install}), or name another with --builder; \`--builder host\` needs none.`,
  );
}

function notInstalled(name: string, { profiles }: AgentSettings, setting: string): UsageError {
  const profile = profiles.get(name);
  const { adapter } = profile ?? {};
  const missing = `The agent ${name} cannot be started: ${profile?.adapter ? programOf(profile) : name} was not found`;
  return adapter?.install
    ? new UsageError(`${missing}.`, `Install it (${adapter.install}), or choose another agent with ${setting}.`)
    : new UsageError(
        `${missing}, or is not executable.`,
        `Correct agents.${name}.${adapter?.name} in the configuration.`,
      );
}
