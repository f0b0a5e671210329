import { rmSync } from 'node:fs';
import { basename, join, relative } from 'node:path';
import { agentFor } from '../../agents/team.ts';
import { exists, moveEntry } from '../../system/entries.ts';
import { writeAtomically } from '../../system/files.ts';
import { bullets, fenced, fillDocument } from '../../system/markdown.ts';
import { readAgain } from '../source.ts';
import { documentPaths, freeName, renderPrompt, workCommand } from './documents.ts';
import type { ImproverRun, Stage } from './state.ts';

/** Each is one read-only call. The program writes the files. */
export const STAGE_WORK: Record<Stage, (run: ImproverRun) => Promise<void>> = { plan, draft, critique, final };

async function plan(run: ImproverRun): Promise<void> {
  const { data } = run.session;
  const { name, intent, context, gaps, outline } = await ask(run, 'plan');
  data.name = freeName(data.cwd, [name, data.idea]);
  data.plan = fillDocument('improver-plan', {
    name: data.name,
    idea: fenced(data.idea),
    intent,
    context: bullets(context),
    gaps: bullets(gaps.map(({ question, assumption }) => `${question}\nAssumed: ${assumption}`)),
    outline: bullets(outline),
  });
  clearEarlierArtifacts(run);
  write(run, documentPaths(data).plan, data.plan);
}

async function draft(run: ImproverRun): Promise<void> {
  const { data } = run.session;
  data.draft = renderPrompt(await ask(run, 'draft'));
  write(run, documentPaths(data).draft, data.draft);
}

async function critique(run: ImproverRun): Promise<void> {
  const { data } = run.session;
  const { assessment, faults } = await ask(run, 'critique');
  const text = fillDocument('improver-critique', {
    assessment,
    faults: bullets(faults.map(({ fault, fix }) => `${fault}\nFix: ${fix}`)),
  });
  const earlier = current(run, 'plan');
  // A run that was killed just after this write comes here again.
  data.plan = earlier.endsWith(text) ? earlier : `${earlier}\n${text}`;
  write(run, documentPaths(data).plan, data.plan);
}

async function final(run: ImproverRun): Promise<void> {
  const { data } = run.session;
  const paths = documentPaths(data);
  data.final = await ask(run, 'final');
  write(run, paths.final, renderPrompt(data.final));
  const walkthrough = fillDocument('improver-walkthrough', {
    name: data.name,
    idea: fenced(data.idea),
    file: relative(data.cwd, paths.final),
    changes: bullets(data.final.changes),
    remarks: bullets(data.remarks),
    command: fenced(workCommand(data, data.cwd), 'sh'),
  });
  write(run, paths.walkthrough, walkthrough);
  rmSync(paths.draft, { force: true });
}

async function ask<S extends Stage>(run: ImproverRun, stage: S) {
  const { session, caller, prompts, team } = run;
  const step = `prompt-${stage}` as const;
  const prompt = prompts.render(step, {
    idea: fenced(session.data.idea),
    plan: fenced(current(run, 'plan'), 'markdown'),
    draft: fenced(current(run, 'draft'), 'markdown'),
    remarks: bullets(session.data.remarks),
  });
  return (await caller.ask({ step, agent: agentFor(team, step), turn: 1, prompt })).reply;
}

/** The document's current text, including edits that the user made during a pause. */
function current({ session }: ImproverRun, document: 'plan' | 'draft'): string {
  const { data } = session;
  const source = { file: documentPaths(data)[document], text: data[document] };
  if (source.text) data[document] = readAgain(session, source, { label: document });
  return data[document];
}

export function write({ session }: ImproverRun, path: string, text: string): void {
  writeAtomically(path, session.mask(text));
}

/** Every prompt's artifacts have the same names, and a person may have edited the last one's. */
function clearEarlierArtifacts({ session }: ImproverRun): void {
  const { plan, task, walkthrough } = documentPaths(session.data);
  const kept = join(session.folder, 'displaced', String(Date.now()));
  const earlier = [plan, task, walkthrough].filter(exists);
  for (const path of earlier) moveEntry(path, join(kept, basename(path)));
  if (earlier.length > 0) session.notice('info', `An earlier prompt's artifacts were moved to ${kept}.`);
}
