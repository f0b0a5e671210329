import { oneLine, printable, trimMiddle } from '../../system/text.ts';
import type { Outcome } from '../port.ts';
import type { ErrorPatterns, SpawnedProfile } from './adapter.ts';
import { builtInCause, type Cause, NOISE } from './error-patterns.ts';
import { remedyFor } from './remedies.ts';
import { parseResetTime } from './reset-time.ts';

const MAX_EXAMINED_LENGTH = 8000;
const MAX_MESSAGE_LENGTH = 800;

/** A failure as an agent reported it. Never a model's own words. */
export interface Fault {
  message: string;
  /** The cause, if the stream's error fields prove it. Overrides the patterns. */
  cause?: Cause;
  /** The cause that those fields suggest. Used only if no pattern matches. */
  likelyCause?: Cause;
  resetsAt?: number;
}

export function classifyFault(fault: Fault, profile: SpawnedProfile, env: NodeJS.ProcessEnv): Outcome {
  const text = normalize(fault.message);
  const cause = fault.cause ?? matchCause(text, profile.errors) ?? fault.likelyCause;
  const message = `${profile.name}: ${summarize(text) || 'the call failed, and no reason was given'}`;
  return outcomeOf(cause, message, profile, fault.resetsAt ?? resetTimeIn(text, profile, env));
}

/** Classifies a process that failed and left only text. `outputs` lists the most reliable text first. */
export function classifyOutput(
  headline: string,
  outputs: string[],
  profile: SpawnedProfile,
  env: NodeJS.ProcessEnv,
): Outcome {
  const texts = outputs.map((output) => normalize(withoutNoise(output))).filter(Boolean);
  const text =
    texts.find((each) => configuredCause(each, profile.errors)) ?? texts.find(builtInCause) ?? texts[0] ?? '';
  const message = text ? `${headline}: ${summarize(text)}` : `${headline}.`;
  return outcomeOf(matchCause(text, profile.errors), message, profile, resetTimeIn(text, profile, env));
}

function outcomeOf(cause: Cause | undefined, message: string, profile: SpawnedProfile, resetsAt?: number): Outcome {
  if (cause === undefined) return { kind: 'failed', message };
  if (cause === 'passing') return { kind: 'passing', message };
  if (cause === 'limit')
    return resetsAt === undefined ? { kind: 'limit', message } : { kind: 'limit', message, resetsAt };
  return { kind: 'needs-person', message, remedy: remedyFor(cause, profile) };
}

function matchCause(text: string, patterns: ErrorPatterns | undefined): Cause | undefined {
  return configuredCause(text, patterns) ?? builtInCause(text);
}

function configuredCause(text: string, patterns: ErrorPatterns = {}): Cause | undefined {
  const matches = (sources: string[] = []) => sources.some((source) => matchesPattern(text, source));
  if (matches(patterns.limit)) return 'limit';
  if (matches(patterns.needs_person)) return 'other';
  return matches(patterns.passing) ? 'passing' : undefined;
}

function matchesPattern(text: string, source: string): boolean {
  try {
    return new RegExp(source, 'im').test(text);
  } catch {
    // Not a regular expression, so most likely a message pasted as it was printed.
    return text.includes(source);
  }
}

// A time without a zone is in the agent's time zone.
function resetTimeIn(text: string, profile: SpawnedProfile, env: NodeJS.ProcessEnv): number | undefined {
  return parseResetTime(text, Date.now(), profile.env?.TZ ?? env.TZ);
}

export function withoutNoise(output: string): string {
  return printable(output)
    .split('\n')
    .filter((line) => !NOISE.test(line))
    .join('\n');
}

function normalize(text: string): string {
  return printable(trimMiddle(text, MAX_EXAMINED_LENGTH)).replaceAll('’', "'").trim();
}

function summarize(text: string): string {
  return oneLine(trimMiddle(text.replace(/^[ \t]+at .*$/gm, ''), MAX_MESSAGE_LENGTH));
}
