import { dirname, join } from 'node:path';
import { findRunCommits } from '../land/history.ts';
import { readClaims } from '../land/message.ts';
import { exists } from '../system/entries.ts';
import { readIfPresent } from '../system/files.ts';
import { isEnvFile, namesDependencies } from '../system/paths.ts';
import { listed } from '../system/text.ts';
import { detectSetupCommand } from '../test-runners/detect.ts';
import type { Run } from './run.ts';

const ENV_EXAMPLE = /(^|\/)\.env\.(example|sample|template|dist)$/;

/** Tells the user what their checkout needs for the new commits: packages to install, and `.env` variables. */
export async function reportCheckoutSetup({ session, workspace, branch }: Run): Promise<void> {
  const { git } = branch;
  const commits = (await findRunCommits(git, session.record.id, await branch.tip())).map(({ commit }) => commit);
  const [newest] = commits;
  if (!newest) return;
  const changed = await git.fields(['diff-tree', '--stdin', '--root', '--no-commit-id', '--name-only', '-r', '-z'], {
    input: `${commits.join('\n')}\n`,
  });
  const say = (text: string) => session.notice('info', text, 'checkout');

  const manifests = [...new Set(changed.filter(namesDependencies))];
  if (manifests.length > 0 && !workspace.isCheckout) {
    const claims = readClaims(await git.text(['cat-file', 'commit', newest]));
    const install = claims?.setup ?? detectSetupCommand(workspace.root, claims?.test);
    if (install) say(`Run \`${install}\` in your checkout: ${listed(manifests)} changed.`);
  }
  for (const example of new Set(changed.filter((path) => ENV_EXAMPLE.test(path)))) {
    const file = join(dirname(example), '.env');
    const [content] = await git.readObjects([`${newest}:${example}`]);
    const known = variablesIn(readIfPresent(join(git.root, file)));
    const missing = variablesIn(content?.toString()).filter((name) => !known.includes(name));
    if (missing.length > 0) say(`Set ${listed(missing)} in your ${file}, as ${example} shows.`);
  }
  const made = workspace.listProvided().filter((path) => isEnvFile(path) && !exists(join(git.root, path)));
  if (made.length > 0) say(`Your checkout lacks ${listed(made)}, which the setup command made in the workspace.`);
}

function variablesIn(text = ''): string[] {
  return [...text.matchAll(/^\s*(?:export\s+)?(\w+)\s*=/gm)].map(([, name = '']) => name);
}
