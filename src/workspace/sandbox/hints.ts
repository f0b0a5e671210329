import { oneLine } from '../../system/text.ts';
import { accessTo, type Rule } from './rules.ts';

const HINT_START = 'This ran in the sandbox';
const OPEN_PATH = 'To allow that, add the path to sandbox_write in angry-ralph.yaml.';
const PATH = /\/[^\s'"`:,;)]+/g;
const WRITE_REFUSED = process.platform === 'darwin' ? /Operation not permitted|EPERM/ : /Read-only file system|EROFS/i;
/** Java's tools do not pass on the system's error, and Node.js gives another for a recursive `mkdir`. */
const NOT_CREATED = /(Could not|Failed to|Unable to) create (local repository|(parent )?directory)|ENOENT.*, mkdir /;

const KNOWN_FAILURES: [RegExp, cause: string][] = [
  [/Permission denied \(publickey|Host key verification failed/, `hides ~/.ssh. ${OPEN_PATH}`],
  [
    /could not read Username for 'http/,
    `hides git's logins, such as ~/.git-credentials and ~/.config/gh. ${OPEN_PATH}`,
  ],
  [
    /^(su|runuser): cannot set groups|^sudo: .*("no new privileges"|must be owned by uid 0|is owned by uid|setresuid|unable to change to)/m,
    'lets no program change its user. sandbox_write cannot allow that: do it before the run, or set sandbox: off.',
  ],
];

/** Returns a hint to append to a command's output if the sandbox seems to have caused its failure. */
export function explainFailure(output: string, rules: readonly Rule[]): string | undefined {
  const cause = KNOWN_FAILURES.find(([pattern]) => pattern.test(output))?.[1];
  if (cause) return `${HINT_START}, which ${cause}`;
  const find = (text: string, access: Rule['access']) =>
    text.match(PATH)?.find((path) => accessTo(path, rules) === access);
  const isRefusal = (line: string) => WRITE_REFUSED.test(line) || (NOT_CREATED.test(line) && find(line, 'read'));
  const refusal = output.split('\n').find(isRefusal);
  if (refusal)
    return `${HINT_START}, which refused a write outside the workspace ("${oneLine(refusal, 200)}"). ${OPEN_PATH}`;
  const hidden = find(output, 'hide');
  return hidden && `${HINT_START}, which hides ${hidden}. ${OPEN_PATH}`;
}

export function findSandboxHint(output: string): string | undefined {
  return output.split('\n').findLast((line) => line.startsWith(HINT_START));
}
