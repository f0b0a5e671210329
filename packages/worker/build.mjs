// Bundles the worker with the parts of angry-ralph that it runs, so that it needs no other copy of them.
import { cpSync, rmSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { bundleWorkflowCode, DefaultLogger } from '@temporalio/worker';
import { bundle, bundleForRequire } from '../../scripts/bundle.mjs';
import { GRAMMARS } from '../../scripts/grammars.mjs';
import { noticesFor } from '../../scripts/notices.mjs';

const FOLDERS = ['prompts', 'runtime', 'templates'];

process.chdir(fileURLToPath(new URL('.', import.meta.url)));
for (const folder of ['dist', ...FOLDERS]) rmSync(folder, { recursive: true, force: true });

const workflowsPath = fileURLToPath(new URL('src/workflow.ts', import.meta.url));
const [workflow, ...bundled] = await Promise.all([
  bundleWorkflowCode({ workflowsPath, logger: new DefaultLogger('ERROR') }),
  bundle('angry-ralph-worker', 'src/bin.ts'),
  bundle('coordinator', 'src/coordinator/index.ts'),
  bundleForRequire('legacy-text', '../../src/system/legacy-text.ts'),
]);
writeFileSync('dist/workflow.js', workflow.code);

for (const folder of FOLDERS) cpSync(`../../${folder}`, folder, { recursive: true });
for (const [target, source] of Object.entries(GRAMMARS)) cpSync(`../../${source}`, `dist/${target}`);
const shipped = [...bundled.flat(), ...Object.values(GRAMMARS).map((source) => `../../${source}`)];
writeFileSync('dist/THIRD-PARTY-NOTICES.md', noticesFor(shipped));
