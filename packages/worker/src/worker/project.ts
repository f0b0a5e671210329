import { mkdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import QuickLRU from 'quick-lru';
import type { Evidence } from '../../../../src/build/commands/baseline.ts';
import { workspaceOptions } from '../../../../src/runs/project.ts';
import { Git } from '../../../../src/system/git/git.ts';
import { type Location, locate } from '../../../../src/system/git/locate.ts';
import type { Secret } from '../../../../src/system/secrets.ts';
import { findLocalSecrets } from '../../../../src/workspace/local-secrets.ts';
import { PrivateWorkspaces } from '../../../../src/workspace/pool.ts';
import type { Sandbox } from '../../../../src/workspace/sandbox/index.ts';
import type { Workspace } from '../../../../src/workspace/workspace.ts';
import type { Order } from '../protocol.ts';
import { lendFiles } from './lend.ts';

const BASELINES_KEPT = 8;

/** A worker's copy of a project, for one run. On disk it outlasts the run, with its installed dependencies. */
export interface Project {
  run: string;
  workspace: Workspace;
  secrets: Secret[];
  baselines: QuickLRU<string, Evidence>;
}

/** Stands in for the user's checkout: it holds the objects and the lent files, and has nothing checked out. */
export async function openRepository(home: string, { project, name, commit }: Order): Promise<Location> {
  const root = join(home, `project-${basename(project)}`, basename(join('/', name)) || 'project');
  mkdirSync(root, { recursive: true });
  if (locate(root).root !== root || !locate(root).gitDir)
    await new Git(root).text(['init', '--quiet', `--object-format=${commit.length > 40 ? 'sha256' : 'sha1'}`]);
  return locate(root);
}

export async function openProject(
  location: Location,
  { run, baseCommit }: { run: string; baseCommit: string | null },
  { startedIn, sandbox }: { startedIn: Location; sandbox: Sandbox },
): Promise<Project> {
  await lendFiles(startedIn, location.root, baseCommit);
  const options = { ...(await workspaceOptions(location, 'pipeline', () => undefined)), sandbox };
  await options.pins.clear();
  const workspace = await new PrivateWorkspaces(options).at(1);
  const secrets = await findLocalSecrets(location, baseCommit);
  return { run, workspace, secrets, baselines: new QuickLRU({ maxSize: BASELINES_KEPT }) };
}
