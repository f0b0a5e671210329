import { agentFor } from '../../agents/team.ts';
import { renderDecisions } from '../../state/decisions.ts';
import { bullets, fenced, fillDocument } from '../../system/markdown.ts';
import { type Pipeline, specOf, type Unit } from './state.ts';

const INTERVIEW_FILE = '.planning/angry-ralph-interview.md';
const MAX_ROUNDS = 4;
const MAX_QUESTIONS_PER_ROUND = 10;
const MAX_LISTED_FILES = 200;

/** Finds the planning units, and interviews the user until nothing is open. */
export async function decompose(pipeline: Pipeline): Promise<void> {
  const { session, questions, data } = pipeline;
  const { interview } = data;
  for (let isOpen = true; isOpen; ) {
    if (!interview.open) await askDecomposer(pipeline);
    const open = interview.open ?? [];
    const answers = await questions.ask(`interview/${interview.round}`, open.slice(0, MAX_QUESTIONS_PER_ROUND));
    questions.assume(open.slice(MAX_QUESTIONS_PER_ROUND));
    // The model's own assumptions tell it nothing new, so only the user's answers earn another round.
    isOpen = answers.some(({ assumed }) => !assumed);
    interview.open = undefined;
    saveInterview(pipeline);
    if (isOpen) session.save();
  }
}

export function saveInterview({ session, data }: Pipeline): void {
  const { summary, units } = data.interview;
  const decisions = renderDecisions(session.record.decisions) || 'Nothing was open.';
  session.writeDocument(INTERVIEW_FILE, fillDocument('interview', { summary, units: renderUnits(units), decisions }));
}

export function renderUnits(units: readonly Unit[]): string {
  return bullets(units.map(({ name, scope }) => `${name}: ${scope}`));
}

/** The files at HEAD, so that a model knows whether it starts from nothing. */
export async function describeRepository({ workspace, settings }: Pipeline): Promise<string> {
  const files = await workspace.git.listFiles(workspace.commitTree);
  // The files of the run's project come right after those at the root.
  const depthOf = (path: string) => {
    const depth = path.split('/').length;
    return path.startsWith(`${settings.project}/`) ? 1 + depth / 100 : depth;
  };
  const shallowFirst = files.sort((a, b) => depthOf(a) - depthOf(b));
  const more = files.length > MAX_LISTED_FILES ? `\n… and ${files.length - MAX_LISTED_FILES} more` : '';
  return fenced(shallowFirst.slice(0, MAX_LISTED_FILES).sort().join('\n') + more || '(none: this is a new project)');
}

async function askDecomposer(pipeline: Pipeline): Promise<void> {
  const { session, caller, prompts, team, questions, data } = pipeline;
  const { interview } = data;
  const prompt = prompts.render('decompose', {
    spec: fenced(specOf(pipeline), 'markdown'),
    files: await describeRepository(pipeline),
    decisions: fenced(renderDecisions(session.record.decisions)),
  });
  const { reply } = await caller.ask({
    step: 'decompose',
    agent: agentFor(team, 'decompose'),
    turn: interview.round,
    prompt,
  });

  const units = [...new Map(reply.units.map((unit) => [unit.name, unit])).values()];
  const fresh = new Map(reply.questions.map((open) => [open.question, open]));
  for (const { question } of session.record.decisions) fresh.delete(question);
  interview.round += 1;
  interview.summary = reply.summary;
  interview.units = units.length > 0 ? units : [{ name: 'all', scope: 'The whole spec.' }];
  interview.open = interview.round > MAX_ROUNDS ? [] : [...fresh.values()];
  if (interview.round > MAX_ROUNDS) questions.assume([...fresh.values()]);
  session.save();
}
