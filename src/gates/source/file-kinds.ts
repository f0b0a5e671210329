import { dependencyFolderOf, isToolCache } from '../../system/paths.ts';

const TEST_FILE =
  /(\.|_|-)(test|spec)s?\.[^/.]+$|(^|\/)(test[_-][^/]*|tests?)\.[^/.]+$|(^|\/)[^/]*Tests?\.(java|kt|cs)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__mocks__|__snapshots__|__fixtures__|fixtures|testdata|e2e)\//;
const TEST_SUPPORT =
  /(^|[/._-])(testing|test[-_]?(utils?|helpers?|support|suite|setup|lib|kit|env)|setup[-_]?tests?|mocks?|fakes?|stories|cypress|jest|vitest|mocha|pytest|test-d)[/._-]|[a-z]_test\/|[-_]tests?\//i;
const ONLY_FOR_TESTS =
  /(^|\/)(_*test[_-]?(utils?|helpers?|support|lib|data|kit)_*|testFixtures|cypress|[\w.]+\.Tests?)[/.]|(^|\/)((vitest|jest|mocha|tests?)[.-]setup|setup[.-]?(tests?|vitest|jest))\.\w+$|\.(snap|ambr|golden|bats|test-d\.ts)$/i;
const SOURCE_FOLDER = /^((packages|apps|crates)\/[^/]+\/)?(src|lib|app|pkg|internal|cmd)\//;
const UNMISTAKABLE =
  /\.(test|spec)\.\w+$|_test\.\w+$|Tests?\.\w+$|\/(conftest\.py|tests?\.(rs|py))$|\/(tests?|__\w+__|testdata)\//;
const FIXTURE_FOLDER = /(^|\/)(_*fixtures?_*|test[-_]?(data|fixtures)|__snapshots__|__testfixtures__)\//;
const PROSE_FILE = /(^|\/)README[^/]*$|^((docs?|\.[\w-]+)\/.*|specs?\/.*|[^/]+)\.(md|rst)$|^\.github\//;
const DOC_FILE =
  /\.(mdx?|markdown|rst|txt|adoc|asciidoc|org|tex|pod|rdoc)$|(^|\/)(README|CHANGELOG|CHANGES|LICEN[CS]E|NOTICE|TODO)$/i;
const SAMPLE_FOLDER =
  /(^|\/)(_?examples?|samples?|demos?|templates?|playgrounds?|tutorials?|bench(es|marks?)?)\/|^((?!src\/)[^/]+\/)*([\w-]+-)?docs?(_src)?\//;
const VENDORED_FOLDER = /^(.*?\/)??(_?vendor(ed)?|third[-_]?party|3rd[-_]?party|\.yarn|Pods)\/|^(deps|extern(al)?)\//;
const GENERATED_PATH =
  /(^|\/)(_*generated_*|dist)\/|^(build|out|gen|target|coverage)\/|[._-](min|bundle|generated|gen|g|pb|pb\.gw|designer)\.\w+$|_pb2?(_grpc)?\.\w+$|(^|\/)(zz_generated[^/]*|gradlew|mvnw)$/i;
const GENERATED_HEADER =
  /^[ \t]*(\/\/|\/?\*|#|--|<!--|"""|;).*(@generated\b|\bdo not (edit|modify)( this file|\W*$| by hand| manually)|\b(code|file|module)( is| was| has been)? (auto-?|automatically |machine[ -])?generated\b)|^[ \t]*[/*#<"-][^\w\n]*(auto-?|automatically |machine[ -])?generated( (by|from|with|file|code)\b|\W*$)/im;
const HEADER_LENGTH = 2000;

/** Whether the path is named like a test, fixture, mock or snapshot. */
export function isTestPath(path: string): boolean {
  return TEST_FILE.test(path) || TEST_FOLDER.test(path) || /(^|\/)conftest\.py$/.test(path);
}

/** Broader than `isTestPath`, for rules that are lenient with test code: adds setup files, fakes and test libraries. */
export function isTestSupportPath(path: string): boolean {
  // In a source folder, `spec/parser.ts` is product code. Jasmine's tests end in `Spec`.
  const isSubject = SOURCE_FOLDER.test(path) && !/Spec\.\w+$/.test(path);
  return isTestPath(isSubject ? path.replace(/\/specs?\//, '/') : path) || TEST_SUPPORT.test(path);
}

/** Narrower than `isTestPath`: leaves out third-party code, and prose such as `specs/login.md`. */
export function mayHoldTests(path: string): boolean {
  return isTestPath(path) && !isThirdParty(path) && (!PROSE_FILE.test(path) || isTestInput(path));
}

/** Certainly test code, which the red step may write and which is then frozen. `src/test-names.ts` does not qualify. */
export function belongsToTests(path: string): boolean {
  if (ONLY_FOR_TESTS.test(path)) return !isThirdParty(path);
  return mayHoldTests(path) && (!SOURCE_FOLDER.test(path) || UNMISTAKABLE.test(path) || isFixturePath(path));
}

/** Input for tests, which is often wrong or unfinished on purpose. */
export function isFixturePath(path: string): boolean {
  return FIXTURE_FOLDER.test(path);
}

/** Files that no runner collects: fixtures, and Rust's programs that must not compile. */
export function isTestInput(path: string): boolean {
  return isFixturePath(path) || /(^|\/)tests\/(ui|compile-fail)\//.test(path);
}

/** Prose, in which code is only quoted. */
export function isDocPath(path: string): boolean {
  return DOC_FILE.test(path);
}

/** Code that is there to be read or copied: examples, templates and what builds the docs. */
export function isSamplePath(path: string): boolean {
  return SAMPLE_FOLDER.test(path.replace(/\/(com|org|net)\/example\//, '/'));
}

/** The vendored folder that contains `path`, such as `web/vendor/`. */
export function vendoredFolderOf(path: string): string | undefined {
  return VENDORED_FOLDER.exec(path)?.[0];
}

/** Installed, cached or vendored. */
export function isThirdParty(path: string): boolean {
  return dependencyFolderOf(path) !== undefined || isToolCache(path) || vendoredFolderOf(path) !== undefined;
}

/** Whether a file's name, header or shape says that a tool wrote it. */
export function looksGenerated(path: string, text: string): boolean {
  return GENERATED_PATH.test(path) || GENERATED_HEADER.test(text.slice(0, HEADER_LENGTH)) || isMinified(text);
}

function isMinified(text: string): boolean {
  return text.length > 5000 && text.length / text.split('\n').length > 500;
}
