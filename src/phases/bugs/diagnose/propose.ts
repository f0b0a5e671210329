import { join } from 'node:path';
import { askPanel } from '../../../reviewers/panel.ts';
import { askForApproval } from '../../../runs/approval.ts';
import { recordTier } from '../../../runs/review-log.ts';
import { readTextFile } from '../../../system/decode.ts';
import { exists } from '../../../system/entries.ts';
import { NeedsPerson } from '../../../system/errors.ts';
import { bullets, fenced } from '../../../system/markdown.ts';
import { listed } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import { renderBugContext } from '../bug.ts';
import { hypothesesFileOf, parseHypotheses, renderHypotheses } from './hypotheses-file.ts';
import { describeHypothesis, rankHypotheses } from './hypothesis.ts';
import { applyCaseFileEdits } from './investigate.ts';
import { caseFileOf, DIAGNOSIS_FOLDER, type Diagnosis } from './state.ts';

/** Each reviewer proposes competing causes, without seeing the others'. */
export async function proposeCauses(diagnosis: Diagnosis): Promise<void> {
  const { session, caller, prompts, settings, team, data } = diagnosis;
  applyCaseFileEdits(diagnosis);
  const prompt = prompts.render('hypothesize', {
    ...caseMaterial(diagnosis),
    tried: fenced(bullets(data.hypotheses.map(describeHypothesis))),
  });
  const turn = data.proposals + 1;
  session.writeDocument(`${DIAGNOSIS_FOLDER}/prompts-${turn}.md`, caller.fullPrompt('hypothesize', prompt));
  const panel = await askPanel({ ask: caller.ask, emit: session.report, team }, { step: 'hypothesize', turn, prompt });
  recordTier(diagnosis, panel);
  const { kept, leftOut } = rankHypotheses(panel.reviews, data.hypotheses, settings.maxHypotheses);
  if (leftOut.length > 0) session.notice('info', `Left out by --max-hypotheses: ${listed(leftOut)}.`);
  update(data, {
    proposals: turn,
    hypotheses: [...data.hypotheses, ...kept],
    stage: kept.length > 0 ? 'offer' : 'test',
  });
  saveHypotheses(diagnosis);
}

export function caseMaterial(diagnosis: Diagnosis) {
  const { prompts, commands } = diagnosis;
  return {
    case_file: fenced(caseFileOf(diagnosis), 'markdown'),
    context: fenced(renderBugContext(diagnosis), 'markdown'),
    deciding_test: prompts.render('deciding-test', { test_command: fenced(commands.description, 'sh') }),
  };
}

/** Lets the user edit the causes before any of their tests run. */
export async function askToTestCauses(diagnosis: Diagnosis): Promise<void> {
  const { settings, questions, data } = diagnosis;
  const file = hypothesesFileOf(diagnosis);
  const offer = offerOf(diagnosis);
  const list = () => bullets(data.hypotheses.filter(({ verdict }) => !verdict).map(describeHypothesis));
  const waiting = new NeedsPerson(
    `The causes wait for you in ${file}.`,
    'Edit them if you like, then run `angry-ralph resume`.',
  );
  await askForApproval(diagnosis, {
    file,
    question: offer.question,
    detail: list,
    labels: { approve: 'Test them', edit: 'Edit them first' },
    adopt: () => applyHypothesesEdits(diagnosis),
    waiting,
  });
  data.stage = 'test';
  if (questions.person || settings.auto) return;
  // Resuming counts as approval. The question exists so that `next` can show it.
  questions.leaveOpen(`hypotheses/${data.proposals}`, { ...offer, detail: list() });
  throw waiting;
}

/** Whatever the user wrote in answer to the offer goes to every later call. */
export function recordUserAnswer(diagnosis: Diagnosis): void {
  const { questions, data } = diagnosis;
  questions.takeAnswer(`hypotheses/${data.proposals}`, offerOf(diagnosis));
}

function offerOf(diagnosis: Diagnosis) {
  return {
    question: `Test these causes? You may first edit them in ${hypothesesFileOf(diagnosis)}.`,
    options: ['Test them'],
  };
}

export function applyHypothesesEdits(diagnosis: Diagnosis): void {
  const { session, data } = diagnosis;
  const file = hypothesesFileOf(diagnosis);
  const path = join(session.location.root, file);
  if (data.hypotheses.length === 0 || !exists(path)) return;
  const text = readTextFile(path, { label: 'list of hypotheses', mayBeEmpty: true });
  if (text === session.documents.master(file)) return;
  data.hypotheses = parseHypotheses(text, data.hypotheses, file);
  session.notice('info', `${file} was edited, and is used as it now stands.`);
  saveHypotheses(diagnosis);
}

/** Writes the file before the record. Otherwise a crash in between would make the old file look like a user's edit. */
export function saveHypotheses({ session, data }: Diagnosis): void {
  session.writeDocument(hypothesesFileOf({ session }), renderHypotheses(data.hypotheses));
  session.save();
}
