/** The distinct files of these tests. Some runners report no file. */
export function filesOfTests(tests: readonly { file?: string }[]): string[] {
  return [...new Set(tests.flatMap(({ file }) => file ?? []))];
}
