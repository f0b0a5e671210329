import { UsageError } from '../system/errors.ts';
import { didYouMean } from '../system/suggest.ts';
import { type AgentProfile, type Problem, programOf } from './adapters/adapter.ts';
import { findProgram } from './adapters/inspect.ts';
import { CLI_NAMES, CLIS, cliNamed } from './adapters/registry.ts';

const REVIEWER_PREFERENCE = [...new Set(['gemini', 'codex', ...CLI_NAMES])];
const MOST_DEFAULT_REVIEWERS = 2;

/** What the user asked for. */
export interface TeamWishes {
  profiles: ReadonlyMap<string, AgentProfile>;
  builder?: string;
  /** Builds where no builder is named, if it is installed. */
  prefers?: string;
  reviewers?: string[];
  steps: Record<string, string>;
  fallback: string[];
}

/** Every name is a key of `profiles`. */
export interface Team extends TeamWishes {
  /** The builder then reviews only where nobody else does. */
  isOneReviewerEnough?: boolean;
  builder: string;
  reviewers: string[];
  /** Reviewers that were asked for and are not installed. */
  absent: string[];
  /** Those that the user did not name. */
  found?: string[];
}

/** Fills in what the user left open from what is installed. Any one CLI is enough. */
export function pickTeam(wishes: TeamWishes, root: string): Team {
  refuseUnknown(wishes);
  const isPresent = (name: string) => isInstalled(wishes.profiles.get(name), root);
  const builder = wishes.builder ?? defaultBuilder(wishes, root);
  if (!builder) throw noAgent(wishes, root);
  if (!isPresent(builder)) throw notInstalled(builder, wishes, '--builder');
  for (const [step, name] of Object.entries(wishes.steps))
    if (!isPresent(name)) throw notInstalled(name, wishes, `steps.${step}`);

  const others = REVIEWER_PREFERENCE.filter((name) => !isSameProgram(wishes.profiles.get(builder), name));
  const reviewers = wishes.reviewers ?? candidates(others, wishes, root).slice(0, MOST_DEFAULT_REVIEWERS);
  return {
    ...wishes,
    builder,
    reviewers: [...new Set(reviewers.filter(isPresent))],
    absent: reviewers.filter((name) => !isPresent(name)),
    fallback: wishes.fallback.filter(isPresent),
    found: [...(wishes.builder ? [] : [builder]), ...(wishes.reviewers ? [] : reviewers)],
  };
}

export function defaultBuilder(wishes: TeamWishes, root: string): string | undefined {
  return candidates(wishes.prefers ? [wishes.prefers, ...CLI_NAMES] : CLI_NAMES, wishes, root)[0];
}

export function doubtAbout(profile: AgentProfile | undefined): Problem | undefined {
  return profile?.adapter?.doubt?.({ ...process.env, ...profile.env });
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

/** Those that may be chosen for the user, with the doubtful last. */
function candidates(names: string[], { profiles }: TeamWishes, root: string): string[] {
  // A CLI that the user must be told about is chosen only as itself, and only when it looks ready.
  const isFit = (name: string) =>
    !cliNamed(name)?.bills || (profiles.get(name)?.adapter?.name === name && !doubtAbout(profiles.get(name)));
  const rank = (name: string) => Number(doubtAbout(profiles.get(name)) !== undefined);
  return names.filter((name) => isInstalled(profiles.get(name), root) && isFit(name)).sort((a, b) => rank(a) - rank(b));
}

function isInstalled(profile: AgentProfile | undefined, root: string): boolean {
  return profile !== undefined && (!profile.adapter || findProgram(profile, root) !== undefined);
}

function refuseUnknown({ profiles, builder, reviewers, fallback, steps }: TeamWishes): void {
  const unknown = [builder ?? [], reviewers ?? [], fallback, Object.values(steps)]
    .flat()
    .find((name) => !profiles.has(name));
  if (!unknown) return;
  throw new UsageError(
    `"${unknown}" is an unknown agent.`,
    `${didYouMean(unknown, [...profiles.keys()])} Others are defined under agents in angry-ralph.yaml.`,
  );
}

function noAgent({ profiles }: TeamWishes, root: string): UsageError {
  const name = CLI_NAMES.find((each) => isInstalled(profiles.get(each), root));
  if (name) {
    const { message = '', remedy = '' } = doubtAbout(profiles.get(name)) ?? {};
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

function notInstalled(name: string, { profiles }: TeamWishes, setting: string): UsageError {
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
