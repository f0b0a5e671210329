import { dependencyFolderOf, isToolCache } from '../../../system/paths.ts';
import { isTestPath } from '../file-kinds.ts';

const SUPPORT =
  /(^|\/)(_*test[_-]?(utils?|helpers?|support|lib|data|kit)_*|testFixtures|cypress|[\w.]+\.Tests?)[/.]|(^|\/)((vitest|jest|mocha|tests?)[.-]setup|setup[.-]?(tests?|vitest|jest))\.\w+$|\.(snap|ambr|golden|bats|test-d\.ts)$/i;

/** Tests and all that only they use. */
export function belongsToTests(path: string): boolean {
  return (isTestPath(path) || SUPPORT.test(path)) && !isForeign(path) && !isProse(path);
}

/** `specs/login.md` and `tests/README.md` are for people. */
function isProse(path: string): boolean {
  return (
    /(^|\/)README[^/]*$|^((docs?|\.[\w-]+)\/.*|specs?\/.*|[^/]+)\.(md|rst)$|^\.github\//.test(path) && !isSample(path)
  );
}

/** Input for tests. Code in it may be broken or hollow on purpose, and no runner collects it. */
export function isSample(path: string): boolean {
  return /(^|\/)(_*fixtures?_*|test_?data|__snapshots__)\/|(^|\/)tests\/(ui|compile-fail)\//.test(path);
}

export function isForeign(path: string): boolean {
  return dependencyFolderOf(path) !== undefined || isToolCache(path) || /(^|\/)(_?vendor|third_party)\//.test(path);
}
