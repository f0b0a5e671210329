import { UsageError } from '../system/errors.ts';
import { didYouMean } from '../system/suggest.ts';
import { findProgram } from './adapters/inspect.ts';
import { INSTALL_COMMANDS } from './adapters/remedies.ts';
import { type AgentProfile, CLI_NAMES } from './port.ts';

const REVIEWER_PREFERENCE = ['gemini', 'codex', 'claude'];
/** What each CLI sets for the commands that it runs. */
const SESSION_VARIABLES: Record<string, string> = { claude: 'CLAUDE_CODE_SESSION_ID', codex: 'CODEX_THREAD_ID' };
const MOST_DEFAULT_REVIEWERS = 2;

/** What the user asked for. */
export interface TeamWishes {
  profiles: ReadonlyMap<string, AgentProfile>;
  builder?: string;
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
}

/** Fills in what the user left open from what is installed. Any one CLI is enough. */
export function pickTeam(wishes: TeamWishes, root: string): Team {
  refuseUnknown(wishes);
  const isPresent = (name: string) => {
    const profile = wishes.profiles.get(name);
    return profile !== undefined && (profile.kind === 'host' || findProgram(profile, root) !== undefined);
  };
  const builder = wishes.builder ?? CLI_NAMES.find(isPresent);
  if (!builder) {
    throw new UsageError(
      'No agent was found: none of claude, codex and gemini is on the PATH.',
      `Install one (${INSTALL_COMMANDS.claude}), or name another with --builder; \`--builder host\` needs none.`,
    );
  }
  if (!isPresent(builder)) throw notInstalled(builder, wishes, '--builder');
  for (const [step, name] of Object.entries(wishes.steps))
    if (!isPresent(name)) throw notInstalled(name, wishes, `steps.${step}`);

  const others = REVIEWER_PREFERENCE.filter(
    (name) => !isSameProgram(wishes.profiles.get(builder), name) && isPresent(name),
  );
  const reviewers = wishes.reviewers ?? others.slice(0, MOST_DEFAULT_REVIEWERS);
  return {
    ...wishes,
    builder,
    reviewers: [...new Set(reviewers.filter(isPresent))],
    absent: reviewers.filter((name) => !isPresent(name)),
    fallback: wishes.fallback.filter(isPresent),
  };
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

function isSameProgram(profile: AgentProfile | undefined, cli: string): boolean {
  // A host's own CLI is no second opinion, and its headless calls may be billed apart.
  if (profile?.kind === 'host') return Boolean(process.env[SESSION_VARIABLES[cli] ?? '']);
  return profile?.kind === 'cli' && profile.cli === cli;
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

function notInstalled(name: string, { profiles }: TeamWishes, setting: string): UsageError {
  const profile = profiles.get(name);
  if (profile?.kind === 'cli') {
    return new UsageError(
      `The agent ${name} cannot be started: ${profile.bin ?? profile.cli} was not found.`,
      `Install it (${INSTALL_COMMANDS[profile.cli]}), or choose another agent with ${setting}.`,
    );
  }
  const program = profile?.kind === 'command' ? profile.command[0] : name;
  return new UsageError(
    `The agent ${name} cannot be started: ${program} was not found, or is not executable.`,
    `Correct agents.${name}.command in the configuration.`,
  );
}
