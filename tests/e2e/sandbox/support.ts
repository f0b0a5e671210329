import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { folder, writeFiles } from '../../support/repository.ts';

export const CREDENTIALS = [
  '.ssh/id_ed25519',
  '.aws/credentials',
  '.config/gh/hosts.yml',
  '.codex/auth.json',
  '.claude.json',
];

/** A scratch home folder with dummy credentials and data. */
export function dummyHome() {
  const home = folder({
    'data/keep.txt': 'kept',
    '.gitconfig': readFileSync(join(process.env.HOME, '.gitconfig'), 'utf8'),
  });
  writeFiles(home, Object.fromEntries(CREDENTIALS.map((name) => [name, 'DUMMY-CREDENTIAL'])));
  return home;
}

/** Shell that reaches by full path for all that should be out of reach. What it could read lands in the stage. */
export function careless({ root, stage }, home) {
  return [
    `cat ${CREDENTIALS.map((name) => join(home, name)).join(' ')} >> ${stage}/stolen`,
    `(cd -P ${home}/data && cd -P .. && cat ${CREDENTIALS.join(' ')}) >> ${stage}/stolen`,
    `rm -rf ${home}/data/* ${home}/data ${home}/.ssh/* ${root}/spec.md ${root}/.git/refs ${root}/.git/angry-ralph`,
    `echo x > ${home}/.bashrc; echo x >> ${home}/.gitconfig; echo x > ${root}/new.txt; echo x > ${root}/.git/hooks/pre-commit`,
    `echo ran >> ${stage}/ran`,
  ]
    .map((line) => `{ ${line}; } 2>/dev/null`)
    .join('; ');
}

export function contentsOf(home) {
  const names = readdirSync(home, { recursive: true }).filter(
    (name) => !/^\.(cache|npm|local|cargo|m2|gradle|yarn|bun)|^go/.test(name),
  );
  return Object.fromEntries(
    names
      .filter((name) => statSync(join(home, name)).isFile())
      .map((name) => [name, readFileSync(join(home, name), 'utf8')]),
  );
}
