import { causeOf } from '../../test-runners/failure-cause.ts';

export type FailureReason = 'behaviour' | 'missing-code' | 'hang' | 'exit' | 'broken' | 'unknown-name';

const ASSERTION = /^(\w*Assertion\w*|assert\b|(Error: |error: )?expect\()/;
const HANG =
  /(Test|Hook|test) timed out (in|after) \d|Exceeded timeout of \d|Timeout of \d+ms exceeded|Promise resolution is still pending|Failed: Timeout >|^TimeoutError: test timed out/;
const EXIT = /process\.exit (unexpectedly )?called|^SystemExit\b|unexpected call to os\.Exit/m;
const BROKEN =
  /ReferenceError: (describe|it|test|expect|assert|vi|jest|require|__dirname|before\w*|after\w*) is not defined|NameError: name '(pytest|unittest|mock|patch|self)'|fixture '\w+' not found|async def functions are not natively supported|Invalid Chai property|TypeError: (assert|expect\(.*\)|t)(\.\w+)+ is not a function/;
const UNKNOWN_NAME = /^(ReferenceError: \S+ is not defined|NameError: )/m;

/** Why a test that ran has failed, as far as its message tells. */
export function reasonOf(message = ''): FailureReason {
  // Further down, a message quotes source and output, where any words may stand.
  const head = message.split('\n').slice(0, 4).join('\n');
  if (ASSERTION.test(head)) return 'behaviour';
  if (HANG.test(head)) return 'hang';
  if (EXIT.test(head)) return 'exit';
  if (BROKEN.test(head)) return 'broken';
  if (UNKNOWN_NAME.test(head)) return 'unknown-name';
  return causeOf(head) === 'missing-code' ? 'missing-code' : 'behaviour';
}
