import { join } from 'node:path';
import type { ReplyOf } from '../../../agents/replies/index.ts';
import { agentFor } from '../../../agents/team.ts';
import { testLabel } from '../../../gates/results/test-names.ts';
import { listUncommitted } from '../../../runs/announce.ts';
import { renderDecisions } from '../../../state/decisions.ts';
import { readTextFile } from '../../../system/decode.ts';
import { exists } from '../../../system/entries.ts';
import { bullets, fenced, fillDocument } from '../../../system/markdown.ts';
import { listed, oneLine, trimMiddle } from '../../../system/text.ts';
import { update } from '../../../system/update.ts';
import { referencedFilesOf, renderBugContext } from '../bug.ts';
import { DIAGNOSIS_FOLDER, type Diagnosis } from './state.ts';

const CASE_FILE = `${DIAGNOSIS_FOLDER}/case-file.md`;
const MAX_ROUNDS = 2;
const MAX_QUESTIONS_PER_ROUND = 3;
const RECENT_COMMITS = 15;
const MAX_HISTORY_LENGTH = 6000;
const MAX_LISTED = 20;

/** Builds the case file from the report, the source, recent history and a short interview. */
export async function investigate(diagnosis: Diagnosis): Promise<void> {
  const { session, caller, prompts, team, questions, data } = diagnosis;
  const { inquiry } = data;
  const facts = await gatherFacts(diagnosis);
  for (let isOpen = true; isOpen; ) {
    if (!inquiry.reply) {
      const material = { ...facts, context: fenced(renderBugContext(diagnosis), 'markdown') };
      const prompt = prompts.render('investigate', material);
      const { reply } = await caller.ask({
        step: 'investigate',
        agent: agentFor(team, 'investigate'),
        turn: inquiry.round,
        prompt,
      });
      update(inquiry, { round: inquiry.round + 1, reply: session.attachments.put(reply) });
      session.save();
    }
    const reply = session.attachments.get(inquiry.reply as NonNullable<typeof inquiry.reply>);
    const open = reply.questions.filter(
      ({ question }) => !session.record.decisions.some((known) => known.question === question),
    );
    const answers = await questions.ask(`investigate/${inquiry.round}`, open.slice(0, MAX_QUESTIONS_PER_ROUND));
    // Only the user's answers tell the investigator anything new.
    isOpen = inquiry.round < MAX_ROUNDS && answers.some(({ assumed }) => !assumed);
    inquiry.reply = undefined;
    if (isOpen) session.save();
    else writeCaseFile(diagnosis, reply, facts);
  }
}

/** The user may edit the case file until the causes are proposed. */
export function applyCaseFileEdits({ session, data }: Diagnosis): void {
  const path = join(session.location.root, session.documents.placeOf(CASE_FILE));
  if (exists(path)) data.caseFile = session.attachments.put(readTextFile(path, { label: 'case file' }));
}

function writeCaseFile(diagnosis: Diagnosis, reply: ReplyOf<'investigate'>, facts: Record<string, string>): void {
  const { session, data } = diagnosis;
  const text = fillDocument('case-file', {
    ...facts,
    summary: reply.summary,
    expected: reply.expected,
    actual: reply.actual,
    reproduction: reply.reproduction,
    observations: bullets(reply.observations),
    code: bullets(reply.code.map(({ file, role }) => `${file}: ${role}`)),
    files: bullets(referencedFilesOf(diagnosis).map(({ path }) => path)),
    decisions: renderDecisions(session.record.decisions),
  });
  session.writeDocument(CASE_FILE, text);
  data.caseFile = session.attachments.put(text);
}

/** What the program can tell without a model. Some reviewers may not run git, so the history is handed to them. */
async function gatherFacts(diagnosis: Diagnosis): Promise<Record<string, string>> {
  const { workspace, commands, data } = diagnosis;
  const log = async (paths: string[]) => {
    const format = ['--no-show-signature', '--no-color', '--date=short', '--format=%n%h %ad %s', '--name-only'];
    const text = await workspace.git.textIfOk([
      'log',
      `-${RECENT_COMMITS}`,
      ...format,
      workspace.commit ?? '',
      '--',
      ...paths,
    ]);
    return fenced(trimMiddle((text ?? '').replace(/\n\n(?![0-9a-f]{7,} \d{4}-)/g, '\n').trim(), MAX_HISTORY_LENGTH));
  };
  const named = referencedFilesOf(diagnosis).flatMap(({ path }) => (path.startsWith('/') ? [] : path));
  const failing = (await commands.baseline()).suite
    .flatMap(({ tests }) => tests)
    .filter(({ status }) => status === 'failed');
  return {
    symptom: fenced(data.text),
    history: await log([]),
    exhibit_history: named.length > 0 ? await log(named) : '',
    failing: fenced(
      bullets(failing.slice(0, MAX_LISTED).map((test) => `${testLabel(test)}: ${oneLine(test.message ?? '', 300)}`)),
    ),
    uncommitted: fenced(listed(await listUnseen(diagnosis), MAX_LISTED)),
  };
}

/** The uncommitted files. With `--uncommitted` there are none: they are in the workspace's newest commit. */
async function listUnseen(diagnosis: Diagnosis): Promise<string[]> {
  return diagnosis.data.uncommitted ? [] : listUncommitted(diagnosis);
}
