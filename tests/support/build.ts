import { execFileSync } from 'node:child_process';

/** Tests run the bundle that users get, and the gates need its grammars. */
export default function build() {
  execFileSync(process.execPath, ['scripts/build.mjs'], { stdio: 'inherit' });
}
