import { readdirSync, statSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { expectExit } from '../support/product.ts';
import { usePackedLoopx } from './support/loopx.ts';

const project = usePackedLoopx();
const once = async (loopx) => expectExit(await loopx('-n', '1'), 0).stdout;
const IMPORTS = 'import { input, output } from "loopx";\n';
const JSX = '/** @jsx h */\nconst h = (tag, _, text) => `${tag}(${text})`;\n';

const installed = (name, manifest, files) =>
  Object.fromEntries(
    Object.entries({ 'package.json': JSON.stringify({ name, ...manifest }), ...files }).map(([path, text]) => [
      `node_modules/${name}/${path}`,
      text,
    ]),
  );

test('all five extensions run with nothing installed, and leave the project as it was', async () => {
  const { loopx, root } = project({
    'default.sh': 'loopx output --result sh --goto a',
    'a.js': `${IMPORTS}output({ result: await input() + " js", goto: "b" });`,
    'b.jsx': `${JSX}${IMPORTS}output({ result: <jsx>{await input()}</jsx>, goto: "c" });`,
    'c.ts': `${IMPORTS}import type { Output } from "loopx";
      enum Kind { Ts = "ts" }
      namespace Next { export const name = "d"; }
      await input();
      const said: Output = { result: \`\${await input()} \${Kind.Ts}\`, goto: Next.name };
      output(said);`,
    'd.tsx': `${JSX}${IMPORTS}const text: string = await input();\noutput({ result: <tsx>{text}</tsx>, stop: true });\nconsole.log("never");`,
  });
  expect(await loopx()).toMatchObject({
    code: 0,
    stderr: '',
    stdout: 'sh\nsh js\njsx(sh js)\njsx(sh js) ts\ntsx(jsx(sh js) ts)\n',
  });
  expect(readdirSync(root, { recursive: true })).toHaveLength(6);
});

test("a script imports the project's files and packages, and each file knows its own place", async () => {
  const { loopx, root } = project(
    {
      'default.ts': `#!/usr/bin/env node
        import { a } from "./lib/a.ts"; import { b } from "./lib/b.js"; import { where } from "../src";
        import { aliased } from "@/aliased"; import data from "./lib/data.json";
        import { esm } from "modern"; import old from "old"; import { sep } from "path";
        const { late } = await import("./lib/late");
        console.log(JSON.stringify([a, b, aliased, data.n, late, esm, old, require("old"), sep, where, import.meta.filename, process.argv[1]]));`,
      'lib/a.ts': 'export const a: number = await Promise.resolve(1);',
      'lib/b.ts': 'export const b: number = 2;',
      'lib/data.json': '{ "n": 4 }',
      'lib/late.ts': 'export const late = 5;',
    },
    {
      'package.json': '{ "type": "commonjs" }',
      'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } } } // with a comment',
      'src/index.ts': 'import { fileURLToPath } from "node:url"; export const where = fileURLToPath(import.meta.url);',
      'src/aliased.ts': 'export const aliased = 3;',
      ...installed(
        'modern',
        { type: 'module', exports: { module: './no.js', import: './i.js' } },
        { 'i.js': 'export const esm = 6;' },
      ),
      ...installed(
        'old',
        {},
        { 'index.js': 'module.exports = require("fs").readFileSync(__dirname + "/seven", "utf8");', seven: '7' },
      ),
    },
  );
  const script = join(root, '.loopx/default.ts');
  expect(JSON.parse(await once(loopx))).toEqual([
    1,
    2,
    3,
    4,
    5,
    6,
    '7',
    '7',
    '/',
    join(root, 'src/index.ts'),
    script,
    script,
  ]);
});

test('a CommonJS script is the main module, and its helper is not', async () => {
  const { loopx, root } = project({
    'default.js': 'if (require.main === module) require("loopx").output(`${__dirname} ${require("./helper.cjs")}`);',
    'helper.cjs': 'module.exports = require.main === module;',
  });
  expect(await once(loopx)).toBe(`${root}/.loopx false\n`);
});

test('the cache is used until anything that went into it changes', async () => {
  const { loopx, write, root, env } = project(
    {
      'default.ts': 'import "./lib/a"; import p from "pkg"; import { c } from "c"; console.log(p, c);',
      'lib/a.js': 'import "./deep.ts";',
      'lib/deep.ts': 'console.log(1);',
    },
    {
      'tsconfig.json': '{ "extends": "./base" }',
      'base.json': '{ "compilerOptions": { "paths": { "c": ["./c1.ts"] } } }',
      'c1.ts': 'export const c = "c1";',
      'c2.ts': 'export const c = "c2";',
      ...installed('pkg', { main: 'p1.js' }, { 'p1.js': 'module.exports = "p1";', 'p2.js': 'module.exports = "p2";' }),
    },
  );
  const deep = join(root, '.loopx/lib/deep.ts');
  const cache = join(env.XDG_CACHE_HOME, 'loopx');
  const cached = () => readdirSync(cache).map((name) => statSync(join(cache, name)).ctimeMs);
  utimesSync(deep, 1, 1);
  expect(await once(loopx)).toBe('1\np1 c1\n');
  const first = cached();
  write({ 'unrelated.ts': '' });
  await once(loopx);
  expect(cached()).toEqual(first);

  write({ '.loopx/lib/deep.ts': 'console.log(2);' });
  utimesSync(deep, 1, 1);
  expect(await once(loopx)).toBe('2\np1 c1\n');
  write({ '.loopx/lib/a.ts': 'console.log(3);' });
  expect(await once(loopx)).toBe('3\np1 c1\n');
  write(installed('pkg', { main: 'p2.js' }));
  expect(await once(loopx)).toBe('3\np2 c1\n');
  write({ 'base.json': '{ "compilerOptions": { "paths": { "c": ["./c2.ts"] } } }' });
  expect(await once(loopx)).toBe('3\np2 c2\n');
  expect(cached()).toHaveLength(1);
});

test('an import that changes during the loop counts from the next iteration', async () => {
  const { loopx } = project({
    'default.ts':
      'import fs from "node:fs"; import n from "./lib/n.ts"; console.log(n); fs.writeFileSync(".loopx/lib/n.ts", `export default ${n + 1}`);',
    'lib/n.ts': 'export default 1',
  });
  expect(expectExit(await loopx('-n', '3'), 0).stdout).toBe('1\n2\n3\n');
});

test('megabytes pass whole through output, input and console.log before an exit', async () => {
  const { loopx } = project({
    'default.ts': `${IMPORTS}console.error("e".repeat(1e6)); process.stdout.isTTY; output({ result: "é😀".repeat(2e6), goto: "echo" });`,
    'echo.js': `${IMPORTS}console.log(await input()); process.exit(0);`,
  });
  const run = loopx('-n', '2');
  run.child.stdout.setEncoding('utf8');
  const { stdout, stderr } = expectExit(await run, 0);
  expect(stdout === `${'é😀'.repeat(2e6)}\n`.repeat(2)).toBe(true);
  expect(stderr).toHaveLength(1e6 + 1);
});

test.each([
  ['\nconst x: = 1;', /"default" .* does not compile.\n.loopx\/default.ts:2:10: /],
  ['import "missing";', /does not compile.*Could not resolve "missing"/s],
  [
    'type A = 1;\n\nthrow new Error(import.meta.url && "boom");',
    /Error: boom\n.*\.loopx\/default.ts:3:7.*exit code 1/s,
  ],
])('%j fails, and names its line', async (script, message) => {
  expect(expectExit(await project({ 'default.ts': script }).loopx(), 1).stderr).toMatch(message);
});

test('a cache that cannot be written is named, with the way out', async () => {
  const { loopxWith, root } = project({ 'default.ts': '' }, { file: '' });
  expect(expectExit(await loopxWith({ XDG_CACHE_HOME: join(root, 'file') }), 2).stderr).toContain('Set XDG_CACHE_HOME');
});
