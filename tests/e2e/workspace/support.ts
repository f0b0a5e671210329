import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { implementation } from '../../support/product.ts';
import { double } from '../safety/support.ts';

export const ONE_TRY = ['--max-tdd-iterations', '1'];

/** Shell that runs in the checkout, as the user would, and only the first time. */
export const asUser = (shell) =>
  `[ -e "$XDG_CONFIG_HOME/acted" ] || { touch "$XDG_CONFIG_HOME/acted"; (cd "$CHECKOUT" && unset GIT_INDEX_FILE && ${shell}); }`;

/** A green step that takes its factor from another module. */
export const greenUsing = (path, more = {}) => ({
  files: { [double.source]: `import { two } from '${path}';\n${implementation('double', 'n * two')}`, ...more },
});

export const committedFiles = (demo) => demo.git('show', '--format=', '--name-only').split('\n');

export const logOf = ({ stage }, name) =>
  existsSync(join(stage, name)) ? readFileSync(join(stage, name), 'utf8').trim().split('\n') : [];

export const concernOf = ({ concerns }, topic) =>
  concerns
    .find((concern) => concern.topic === topic)
    ?.items.map(({ text }) => text)
    .join('\n');
