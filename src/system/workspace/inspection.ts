import type { Checkout } from './checkout.ts';
import { putBackHead } from './head.ts';
import type { Incident } from './incident.ts';
import { flattenRepositories } from './recovery.ts';

/** Takes what an agent left as the checkout's tree, and undoes all that it did beyond changing that. */
export async function inspectAgentWork(checkout: Checkout): Promise<Incident[]> {
  const incidents = await putBackBelongings(checkout);
  const report = (kind: Incident['kind'], paths: string[]) => {
    if (paths.length > 0) incidents.push({ kind, paths });
  };
  const isCache = checkout.snapshots.cacheTest();
  report(
    'ignored-lost',
    checkout.dropVanished().filter((path) => !isCache(path)),
  );

  let found = await checkout.capture();
  if (found.nestedRepositories.length > 0) {
    incidents.push(...flattenRepositories(checkout, found.nestedRepositories));
    found = await checkout.capture();
  }
  incidents.push(...checkout.moveIgnoredAside(found.ignored));
  report('dependency-folder', found.dependencyFolders);
  report('submodule', found.changedSubmodules);
  await checkout.settleOn(found.tree);
  return incidents;
}

/** Undoes what a step did to git's settings, to HEAD, and to the user's files and index. */
export async function putBackBelongings({ git, gitDir, head, attic, belongings }: Checkout): Promise<Incident[]> {
  const incidents = [
    ...(await belongings.putBackSettings()),
    ...(await putBackHead(git, gitDir, attic, head)),
    ...belongings.putBackFiles(),
  ];
  belongings.putBackIndex();
  return incidents;
}
