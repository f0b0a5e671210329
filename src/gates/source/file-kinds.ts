const TEST_FILE =
  /(\.|_|-)(test|spec)s?\.[^/.]+$|(^|\/)(test[_-][^/]*|tests?)\.[^/.]+$|(^|\/)[^/]*Tests?\.(java|kt|cs)$/;
const TEST_FOLDER = /(^|\/)(tests?|specs?|__tests__|__mocks__|__snapshots__|__fixtures__|fixtures|testdata|e2e)\//;

/** Tests and what supports them: fixtures, helpers, mocks and snapshots. */
export function isTestPath(path: string): boolean {
  return TEST_FILE.test(path) || TEST_FOLDER.test(path) || /(^|\/)conftest\.py$/.test(path);
}
