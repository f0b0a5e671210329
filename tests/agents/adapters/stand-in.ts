import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { folder } from '../../support/repository.ts';

const RECORDINGS = new URL('recordings/', import.meta.url);

export const jsonLines = (...events) => events.map((event) => `${JSON.stringify(event)}\n`).join('');

/** What the real CLI printed, and how it exited. */
export function recording(cli, name) {
  const read = (file) => readFileSync(new URL(`${cli}/${file}`, RECORDINGS), 'utf8');
  return { stdout: read(`${name}.jsonl`), ...JSON.parse(read('endings.json'))[name] };
}

/** A program that prints this and exits so, unless `after` does otherwise. `seen` is how it was last started. */
export function standIn({ stdout = '', stderr = '', exitCode = 0, after = '' }) {
  const script = `#!/bin/sh
here=\${0%/*}
printf '%s\\0' "$@" > "$here/args"; env > "$here/env"; cat > "$here/stdin"
cat "$here/stdout"; cat "$here/stderr" >&2
${after}
exit ${exitCode}
`;
  const root = folder({ program: script, stdout, stderr });
  const read = (file) => readFileSync(join(root, file), 'utf8');
  return {
    bin: join(root, 'program'),
    seen: () => ({ args: read('args').split('\0').slice(0, -1), env: read('env').split('\n'), stdin: read('stdin') }),
  };
}
