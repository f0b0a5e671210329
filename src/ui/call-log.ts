import { callFiles } from '../agents/calls/store.ts';
import type { GateFindingFields } from '../state/events.ts';
import { readJournal } from '../state/journal.ts';
import type { FoundRun } from '../state/runs.ts';
import { readIfPresent } from '../system/files.ts';
import { Git } from '../system/git/git.ts';
import { fileAndLine, formatClock, formatDuration, listed, oneLine } from '../system/text.ts';
import { claimOf, resultOf, type TracedCall, traceCalls } from './calls.ts';

/** As `log --json` prints a call. */
interface LoggedCall {
  call: string;
  step: string;
  section: string | null;
  unit: string | null;
  agent: string;
  attempt: number;
  started_at: string;
  duration_ms: number | null;
  result: string;
  summary: string;
  findings: GateFindingFields[];
  /** Only in a full log. */
  whole?: { prompt: string; actions: string[]; changed: string[]; reply: string | null; transcript: string };
}

export function listCalls(root: string, run: FoundRun): TracedCall[] {
  return traceCalls(run.folder, readJournal(root, run));
}

export async function logCall(root: string, run: FoundRun, traced: TracedCall, isFull: boolean): Promise<LoggedCall> {
  const { call, step, section = null, unit = null, agent, attempt, startedAt, stored, gates } = traced;
  return {
    call,
    step,
    section,
    unit,
    agent,
    attempt,
    started_at: startedAt,
    duration_ms: stored?.durationMs ?? null,
    result: resultOf(traced, run.state === 'running'),
    summary: claimOf(traced),
    findings: gates?.findings ?? [],
    whole: isFull ? await readWhole(root, run, traced) : undefined,
  };
}

async function readWhole(root: string, { folder }: FoundRun, { call, stored }: TracedCall) {
  const files = callFiles(folder, call);
  const { before, after, outcome } = stored ?? {};
  const diff = before && after && (await new Git(root).textIfOk(['diff-tree', '-r', '--name-status', before, after]));
  const linesOf = (text = '') => text.split('\n').filter(Boolean);
  return {
    prompt: readIfPresent(files.prompt) ?? '',
    actions: linesOf(readIfPresent(files.actions)),
    changed: linesOf(diff).map((line) => line.replace('\t', ' ')),
    reply: outcome?.kind === 'reply' ? outcome.text : null,
    transcript: files.transcript,
  };
}

export function describeCall({ call, started_at, duration_ms, result, summary, findings, whole }: LoggedCall): string {
  const took = duration_ms === null ? '' : ` (${formatDuration(duration_ms)})`;
  const heading = `${formatClock(started_at)} ${call}: ${result}${took}`;
  const refusals = findings.map((finding) => `${fileAndLine(finding)} ${finding.message}`.trim());
  if (!whole) {
    const lines = [summary, listed(refusals, 1)].filter(Boolean).map((line) => `\n         ${oneLine(line, 200)}`);
    return heading + lines.join('');
  }
  // Indented, so that nothing that an agent wrote can pass for one of these headings.
  const part = (name: string, text: string) =>
    text.trim() ? [`--- ${name}\n${text.trimEnd().replace(/^(?=.)/gm, '    ')}`] : [];
  return [
    `=== ${heading}`,
    ...part('was told', whole.prompt),
    ...part('did', whole.actions.join('\n')),
    ...part('changed', whole.changed.join('\n')),
    ...part(whole.reply === null ? 'ended with' : 'replied', whole.reply ?? summary),
    ...part('the gates found', refusals.join('\n')),
    `--- transcript: ${whole.transcript}\n`,
  ].join('\n');
}
