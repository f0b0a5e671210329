import { posix } from 'node:path';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import { belongsToTests } from '../source/file-kinds.ts';
import { languageOf } from '../source/parse.ts';

const SNAPSHOT = /\.(snap|snapshot|ambr|golden)$|\.approved\.|(^|[/_])(snapshots?|golden|expected)[_./]/;

/** If a test failed only because its snapshot was missing, it passes with whatever output the code then records. */
export function judgeSnapshots(sinceRed: ChangedFile[], writtenByRed: ChangedFile[]): GateFinding[] {
  const isReadByRed = (path: string) => writtenByRed.some(({ after }) => after?.includes(posix.basename(path)));
  const message =
    'This expected output was written together with the code, so its test passes whatever the code gives.';
  const remedy = 'Check its values against the spec.';
  return sinceRed
    .filter(({ path, addedLines }) => addedLines.size > 0 && belongsToTests(path) && !languageOf(path))
    .filter(({ path, status }) => SNAPSHOT.test(path) || (status === 'added' && isReadByRed(path)))
    .map(({ path: file }) => ({ gate: 'frozen', rule: 'snapshot-written', file, message, remedy, certain: false }));
}
