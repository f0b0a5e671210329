import type { ChangedFile } from '../change.ts';
import { outlineChange } from '../source/outline/index.ts';
import { field, walk } from '../source/tree/tree.ts';

const TEST_VOCABULARY =
  /^(assert|expect|pytest|self|t|ok|equal|(deep|strict|deepStrict)Equal|to(Be|Equal|BeTruthy)|assert(Equals?|True|_eq)|fail|panic|Fail(Now)?|Fatalf?|Errorf?|AssertionError|Exception)$/;

/** The name of a test that mentions no code, such as a bare `assert.fail()`: no change could affect its result. */
export async function findDetachedTest(file: ChangedFile): Promise<string | undefined> {
  const { after } = await outlineChange(file);
  return after?.tests.find(({ fn }) => {
    const names = walk(fn && field(fn, 'body')).filter(({ type }) => /identifier|^import$/.test(type));
    return names.length > 0 && names.every(({ text }) => TEST_VOCABULARY.test(text));
  })?.name;
}
