import { dependencyFolderOf, isToolCache } from '../../../system/paths.ts';
import { isFixturePath, isTestPath, vendoredFolderOf } from '../file-kinds.ts';

const SUPPORT =
  /(^|\/)(_*test[_-]?(utils?|helpers?|support|lib|data|kit)_*|testFixtures|cypress|[\w.]+\.Tests?)[/.]|(^|\/)((vitest|jest|mocha|tests?)[.-]setup|setup[.-]?(tests?|vitest|jest))\.\w+$|\.(snap|ambr|golden|bats|test-d\.ts)$/i;
const SOURCE_FOLDER = /^((packages|apps|crates)\/[^/]+\/)?(src|lib|app|pkg|internal|cmd)\//;
const UNMISTAKABLE =
  /\.(test|spec)\.\w+$|_test\.\w+$|Tests?\.\w+$|\/(conftest\.py|tests?\.(rs|py))$|\/(tests?|__\w+__|testdata)\//;

/** Tests and all that only they use. */
export function belongsToTests(path: string): boolean {
  return SUPPORT.test(path) ? !isForeign(path) : mayHoldTests(path) && !isAmbiguous(path);
}

export function mayHoldTests(path: string): boolean {
  return isTestPath(path) && !isForeign(path) && !isProse(path);
}

/** `src/spec/parser.ts` and `src/test-names.ts` are source, unless they declare tests. */
function isAmbiguous(path: string): boolean {
  return SOURCE_FOLDER.test(path) && !UNMISTAKABLE.test(path) && !isFixturePath(path);
}

/** `specs/login.md` and `tests/README.md` are for people. */
function isProse(path: string): boolean {
  return (
    /(^|\/)README[^/]*$|^((docs?|\.[\w-]+)\/.*|specs?\/.*|[^/]+)\.(md|rst)$|^\.github\//.test(path) && !isInput(path)
  );
}

/** Input for tests. Code in it may be broken or hollow on purpose, and no runner collects it. */
export function isInput(path: string): boolean {
  return isFixturePath(path) || /(^|\/)tests\/(ui|compile-fail)\//.test(path);
}

export function isForeign(path: string): boolean {
  return dependencyFolderOf(path) !== undefined || isToolCache(path) || vendoredFolderOf(path) !== undefined;
}
