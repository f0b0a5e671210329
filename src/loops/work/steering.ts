import type { Session } from '../../state/session.ts';
import type { TextFileRules } from '../../system/decode.ts';
import { exists } from '../../system/entries.ts';
import { trimMiddle } from '../../system/text.ts';
import { readAgain, type Source, tryReading } from '../source.ts';
import { ACCEPTANCE, OBJECTIVE } from './open.ts';
import type { WorkData } from './state.ts';
import { FILES, type StateFolder } from './state-folder.ts';

const MAX_FEEDBACK = 20_000;

interface Steering {
  objective: string;
  acceptance: string;
  feedback: string;
}

/** What the person wants now. The state folder gets a copy of what is read from elsewhere. */
export function readSteering(session: Session<WorkData>, folder: StateFolder): Steering {
  const { data } = session;
  const follow = (name: string, source: Source, rules: TextFileRules) => {
    const { text: earlier, file } = source;
    if (!folder.has(name)) folder.write(name, earlier);
    const text = readAgain(session, source, rules);
    if (file !== folder.path(name) && folder.read(name) !== text) folder.write(name, text);
    return text;
  };
  if (!folder.has(FILES.feedback)) folder.write(FILES.feedback, '');
  const ownFeedback = folder.path(FILES.feedback);
  const feedbackFiles = new Set([data.feedbackFile ?? ownFeedback, ownFeedback]);
  const feedback = [...feedbackFiles]
    .filter(exists)
    .map((file) => tryReading(session, file, { label: 'feedback file', mayBeEmpty: true }) ?? '');
  return {
    objective: follow(FILES.objective, data.objective, OBJECTIVE),
    acceptance: follow(FILES.acceptance, data.acceptance, ACCEPTANCE),
    feedback: trimMiddle(feedback.join('\n').trim(), MAX_FEEDBACK),
  };
}
