const TEST_FILE =
  /(\.|_|-)(test|spec)s?\.[^/.]+$|(^|\/)(test[_-][^/]*|tests?)\.[^/.]+$|(^|\/)[^/]*Tests?\.(java|kt|cs)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__mocks__|__snapshots__|__fixtures__|fixtures|testdata|e2e)\//;
const TEST_SUPPORT =
  /(^|[/._-])(testing|test[-_]?(utils?|helpers?|support|suite|setup|lib|kit|env)|setup[-_]?tests?|mocks?|fakes?|stories|cypress|jest|vitest|mocha|pytest|test-d)[/._-]|[a-z]_test\/|[-_]tests?\//i;
const FIXTURE_FOLDER = /(^|\/)(_*fixtures?_*|test[-_]?(data|fixtures)|__snapshots__|__testfixtures__)\//;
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

/** Tests and what supports them: fixtures, helpers, mocks and snapshots. */
export function isTestPath(path: string): boolean {
  return TEST_FILE.test(path) || TEST_FOLDER.test(path) || /(^|\/)conftest\.py$/.test(path);
}

/** Wider than `isTestPath`: also set-up files, fakes and libraries for testing, wherever they stand. */
export function isTestSupportPath(path: string): boolean {
  return isTestPath(path) || TEST_SUPPORT.test(path);
}

/** Prose, in which code is only quoted. */
export function isDocPath(path: string): boolean {
  return DOC_FILE.test(path);
}

/** Input for tests, which is often wrong or unfinished on purpose. */
export function isFixturePath(path: string): boolean {
  return FIXTURE_FOLDER.test(path);
}

/** Code that is there to be read or copied: examples, templates and what builds the docs. */
export function isSamplePath(path: string): boolean {
  return SAMPLE_FOLDER.test(path.replace(/\/(com|org|net)\/example\//, '/'));
}

/** The folder of other people's code that holds `path`, such as `web/vendor/`. */
export function vendoredFolderOf(path: string): string | undefined {
  return VENDORED_FOLDER.exec(path)?.[0];
}

/** Whether a file's name, header or shape says that a tool wrote it. */
export function looksGenerated(path: string, text: string): boolean {
  return GENERATED_PATH.test(path) || GENERATED_HEADER.test(text.slice(0, HEADER_LENGTH)) || isMinified(text);
}

function isMinified(text: string): boolean {
  return text.length > 5000 && text.length / text.split('\n').length > 500;
}
