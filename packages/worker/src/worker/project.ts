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
import type { Workspace } from '../../../../src/workspace/workspace.ts';
import type { BuildRequest } from '../protocol.ts';
import type { WorkerConfig } from './config.ts';
import { copyIgnoredFiles } from './ignored-files.ts';

const BASELINES_KEPT = 8;
const SHA1_LENGTH = 40;

/** A worker's copy of a project, open for one run. Its files and installed dependencies stay on disk for later runs. */
export interface Project {
  runId: string;
  workspace: Workspace;
  secrets: Secret[];
  baselines: QuickLRU<string, Evidence>;
}

/** Opens the repository that stands in for the user's checkout. It has only git objects and the ignored files. */
export async function openRepository(cacheFolder: string, request: BuildRequest): Promise<Location> {
  // These names come from the run, and must not lead out of the cache folder.
  const id = basename(request.projectId);
  const name = basename(join('/', request.projectName)) || 'project';
  const root = join(cacheFolder, `project-${id}`, name);
  mkdirSync(root, { recursive: true });
  const found = locate(root);
  if (found.root === root && found.gitDir) return found;
  const objectFormat = request.inputCommit.length > SHA1_LENGTH ? 'sha256' : 'sha1';
  await new Git(root).text(['init', '--quiet', `--object-format=${objectFormat}`]);
  return locate(root);
}

export async function openProject(
  location: Location,
  runId: string,
  baseCommit: string | null,
  { startedIn, sandbox }: WorkerConfig,
): Promise<Project> {
  await copyIgnoredFiles(startedIn, location.root, baseCommit);
  const options = await workspaceOptions(location, 'pipeline', () => undefined);
  await options.pins.clear();
  return {
    runId,
    workspace: await new PrivateWorkspaces({ ...options, sandbox }).at(1),
    secrets: await findLocalSecrets(location, baseCommit),
    baselines: new QuickLRU({ maxSize: BASELINES_KEPT }),
  };
}
