import { existsSync, statSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { PLAN_FILE } from '../../phases/pipeline/documents/plan-file.ts';
import { nameOf, storedSpec } from '../../phases/pipeline/documents/stored-spec.ts';
import type { PipelineData } from '../../phases/pipeline/state.ts';
import { Attachments } from '../../state/attachments.ts';
import type { FoundRun } from '../../state/runs.ts';
import { storeOf } from '../../state/store.ts';
import { exists } from '../../system/entries.ts';
import { EXIT, UsageError } from '../../system/errors.ts';
import { isInside, writeAtomically } from '../../system/files.ts';
import { ignoreFolder } from '../../system/git/exclude.ts';
import { AS_PATHSPECS, Git } from '../../system/git/git.ts';
import type { Location } from '../../system/git/locate.ts';
import { readBranchReport } from '../../ui/report/branch.ts';
import { renderPage } from '../../ui/report/html/page.ts';
import { renderMarkdown } from '../../ui/report/markdown.ts';
import type { Report } from '../../ui/report/model.ts';
import { readReport } from '../../ui/report/read.ts';
import { printResult } from '../../ui/result.ts';
import { markerFileOf } from '../../workspace/recovery.ts';
import { chooseRun } from '../chosen-run.ts';
import { type CommandInput, type Options, resolveLocation } from '../input.ts';
import { findRunOfBranch } from '../run-of-branch.ts';
import { openPullRequest } from '../running/pull-request.ts';
import { watch } from '../watch.ts';

const DEFAULT_FILE = '.ralph-state/report.html';

export default async function report({ options }: CommandInput): Promise<number> {
  const { cwd, location } = resolveLocation(options);
  const isOfOneRun = Boolean(options.kind || options.run);
  const ofBranch = isOfOneRun ? undefined : await findRunOfBranch(location);
  const run = ofBranch ?? chooseRun(location, options);
  const read = (found: FoundRun) =>
    isOfOneRun ? readReport(location, found) : readBranchReport(location, found, { atHead: Boolean(ofBranch) });
  if (options.pr) {
    const url = await openPullRequest(location, run);
    printResult(options, { pull_request: url }, url);
    return EXIT.done;
  }

  const out = options.out ?? (options.markdown ? '-' : join(location.root, DEFAULT_FILE));
  if (out === '-') {
    if (options.watch) throw new UsageError('--watch needs a file to keep current.', 'Name one with --out.');
    const found = await read(run);
    printResult(options, found, render(found, options));
    return EXIT.done;
  }

  const file = resolve(cwd, String(out));
  refuseInputs(location, run, file);
  await prepareOutputFile(location, run, file);
  let written: string | undefined;
  await watch(async () => {
    const found = await read(run.isArchived ? run : chooseRun(location, { kind: run.record.kind }));
    const goesOn = options.watch === true && found.run.state === 'running';
    const text = render(found, options, goesOn);
    if (text !== written) writeAtomically(file, text, { durable: false, mode: run.record.fileMode });
    if (!goesOn) printResult(options, { file, ...found }, `${headlineOf(found)}\n${file}`);
    else if (!written) process.stderr.write(`Keeping ${file} current until the run stops.\n`);
    written = text;
    return goesOn;
  });
  return EXIT.done;
}

function render(found: Report, { markdown }: Options, reloads = false): string {
  return markdown ? renderMarkdown(found) : renderPage(found, { reloads });
}

function headlineOf({ verdict }: Report): string {
  return `May I merge this? ${verdict.headline} ${verdict.reason}`;
}

function refuseInputs({ root }: Location, { record, folder }: FoundRun, file: string): void {
  if (record.kind !== 'pipeline') return;
  const session = { data: record.data as PipelineData, attachments: new Attachments(folder) };
  const name = nameOf(root, file);
  if (name !== PLAN_FILE && !storedSpec({ session }).some((spec) => spec.name === name && !spec.isCopy)) return;
  throw new UsageError(
    `${name} is the run's ${name === PLAN_FILE ? 'plan' : 'spec'}, and is left as it is.`,
    'Give --out another name.',
  );
}

/** Where agents work in the checkout, a file that appears there during a step would be taken for their work. */
async function prepareOutputFile(location: Location, run: FoundRun, file: string): Promise<void> {
  const { root } = location;
  if (statSync(file, { throwIfNoEntry: false })?.isFile() === false)
    throw new UsageError(`${file} is not a plain file.`, "Give --out a file's name, or - for stdout.");
  const ownFolder = join(root, '.ralph-state');
  // `git clean` may have taken the folder, and with it the rule by which it ignores itself.
  if (isInside(ownFolder, file) && !existsSync(ownFolder)) ignoreFolder(ownFolder);
  const isInCheckout = !run.record.branch || exists(markerFileOf(storeOf(location)));
  if (run.state !== 'running' || !isInCheckout || !isInside(root, file)) return;
  const isIgnored = await new Git(root).textIfOk(['check-ignore', '--', relative(root, file)], AS_PATHSPECS);
  if (isIgnored) return;
  throw new UsageError(
    `${file} is in the working tree, where the run that is going on would take it for an agent's work.`,
    'Leave --out off, or name a file outside the repository.',
  );
}
