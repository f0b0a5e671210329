import { expect, it } from 'vitest';
import { changedFile } from '../../../src/gates/change.ts';
import { judgeRedScope } from '../../../src/gates/red/scope.ts';

const ADD = 'export function add(a, b) { return a + b; }\n';
const judge = (path, after, before) => judgeRedScope([changedFile(path, before, after)]);

it.each([
  ['src/a.ts', "export function add(a: number, b = 1): number { throw new Error('not implemented'); }"],
  [
    'src/a.ts',
    "import { b } from './b.ts';\nexport * from './c.ts';\nexport interface A { a: 1 }\nexport type B = 1;\nexport enum C { X = 2 }",
  ],
  [
    'src/a.ts',
    'export class A { items = new Map(); constructor(private n: number) { this.m = n; } get size() { return 0; } async all() { return []; } }',
  ],
  [
    'src/a.ts',
    "export class NotFound extends Error { constructor(id) { super(`no ${id}`); this.name = 'NotFound'; } }",
  ],
  [
    'src/a.js',
    "'use strict';\nconst fs = require('fs');\nconst parse = (text) => ({ ok: false, items: [] });\nfunction f(x) { void x; }\nmodule.exports = { parse, f };",
  ],
  ['src/a.js', `${ADD}export const MAX = 10;\nexport const sub = () => undefined;`, ADD],
  ['src/a.js', 'export function add(a, b, options = {}) {\n  // Sums.\n  return (a + b)\n}', ADD],
  [
    'src/a.js',
    'function add() { return 1 + 1; }\nmodule.exports = { add };',
    'function add() { return 1 + 1; }\nmodule.exports = {};',
  ],
  [
    'bin/cli.js',
    "function main() { console.error('not implemented'); process.exit(1); }\nif (require.main === module) { main(); }",
  ],
  ['cli.py', 'def main(argv):\n    sys.exit(2)\n\nif __name__ == "__main__":\n    sys.exit(main(sys.argv[1:]))\n'],
  [
    'a.go',
    'package a\nvar _ Store = (*S)(nil)\nfunc Get(w http.ResponseWriter) { http.Error(w, "", http.StatusNotImplemented) }',
  ],
  ['src/A.tsx', 'export default function A() { return null; }'],
  [
    'a.py',
    '"""Sums."""\nfrom typing import TypeVar\nT = TypeVar("T")\n__all__ = ["add"]\n\ndef add(a, b):\n    """Adds."""\n    raise NotImplementedError\n',
  ],
  [
    'a.py',
    '@dataclass\nclass A:\n    n: int\n    items: list = field(default_factory=list)\n    def __init__(self, n):\n        self.n = n\n    def f(self): ...\n\nclass E(Exception):\n    pass\n',
  ],
  [
    'a.go',
    'package a\nimport "errors"\nvar ErrEmpty = errors.New("empty")\nconst (\nA = iota\nB\n)\ntype S struct{ n int }\nfunc New(n int) *S { return &S{n: n} }\nfunc (s *S) Pop() (int, error) { return 0, errors.New("not implemented") }\nfunc F() { panic("todo") }\nfunc G[T any]() T { var zero T; return zero }',
  ],
  [
    'src/lib.rs',
    'pub mod b;\n#[derive(Debug)]\npub struct S { v: Vec<u8> }\nimpl S { pub fn new() -> Self { Self { v: Vec::new() } }\npub fn f(&self, n: u8) -> u8 { let _ = n; todo!() } }\n#[cfg(test)]\nmod tests { #[test] fn f() { assert_eq!(1 + f(), 2); } }',
  ],
  [
    'src/lib.rs',
    'fn f(k: K) -> u8 { match k { K::A => 1 + 1, K::B => todo!() } }',
    'fn f(k: K) -> u8 { match k { K::A => 1 + 1 } }',
  ],
  [
    'src/main/java/A.java',
    'package a;\npublic class A { private final int n; A(int n) { this.n = n; } int f() { throw new UnsupportedOperationException(); } List<A> g() { return List.of(); } }',
  ],
  ['lib/a.rb', 'class A\n  def add(a, b)\n    raise NotImplementedError\n  end\nend\n'],
  ['bin/cli.js', "#!/usr/bin/env node\nthrow new Error('not implemented');\n"],
  ['cli.py', 'import sys\n\nraise NotImplementedError\n'],
  ['tests/helpers.js', ADD],
  ['Sources/A.swift', 'enum Side {\n  case left\n}\n'],
  ['src/A.scala', 'case class Point(x: Int)\n'],
  ['src/a.h', 'char * slug(const char * text);\n'],
  ['src/test-utils.ts', ADD],
  ['vitest.config.ts', 'export default defineConfig({ test: { globals: true } });'],
  ['package.json', '{ "dependencies": { "a": "1" } }'],
])('allows %s: %j', async (path, after, before) => {
  expect(await judge(path, after, before)).toEqual([]);
});

it.each([
  ['solution-written', 'src/a.js', ADD],
  ['solution-written', 'src/a.js', 'export const slug = (text) => text.toLowerCase();'],
  [
    'solution-written',
    'src/a.js',
    "function real(a) { return a * 2; }\nexport function f() { throw new Error('later'); }",
  ],
  ['solution-written', 'src/a.js', 'export class A { push(x) { this.items.push(x); } }'],
  ['solution-written', 'src/a.js', 'module.exports = { add(a, b) { return a + b; } };'],
  ['solution-written', 'src/a.js', "export { add } from '../tests/solution.js';"],
  ['solution-written', 'a.py', 'def add(a, b):\n    if a is None:\n        raise ValueError\n    return 0\n'],
  ['solution-written', 'a.go', 'package a\nfunc Add(a, b int) int { return a + b }'],
  ['solution-written', 'src/lib.rs', 'pub fn sum(v: &[u8]) -> u8 { v.iter().sum() }'],
  ['solution-written', 'A.java', 'class A { int add(int a, int b) { return a + b; } }'],
  ['solution-written', 'lib/a.rb', 'def add(a, b)\n  a + b\nend\n'],
  ['solution-written', 'lib/a.rb', 'def area(a, b)\n  a * b\nend\n'],
  ['solution-written', 'lib/a.rb', 'def f(a)\n  case a\n  when 1 then 2\n  end\nend\n'],
  ['solution-written', 'src/a.c', 'int area(int a, int b) { return a * b; }\n'],
  ['code-changed', 'src/a.js', ADD.replace('+', '-'), ADD],
  ['code-changed', 'src/a.js', ADD.replace('return', "throw new Error('x'); return"), ADD],
  ['code-changed', 'src/a.js', ADD.replace('a + b', '0'), ADD],
  ['code-changed', 'src/a.js', ADD.replace('export ', ''), ADD],
  ['solution-written', 'src/a.js', `${ADD}throw new Error('not implemented');`, ADD],
  ['code-changed', 'a.py', 'def f():\n    return os.sep\n', 'import os\ndef f():\n    return os.sep\n'],
  ['code-changed', 'src/lib.rs', '', 'pub mod calc;\n'],
  ['code-changed', 'a.py', 'LIMIT = 0\n', 'LIMIT = 10\n'],
  ['code-changed', 'a.py', undefined, 'def add(a, b):\n    return a + b\n'],
])('refuses (%s) %s: %j', async (rule, path, after, before) => {
  expect(await judge(path, after, before)).toMatchObject([{ gate: 'red', rule, file: path, certain: true }]);
});

it.each([
  ['src/a.js', 'export function answer() { return 42; }'],
  ['src/a.js', 'export const NUMERALS = { I: 1, V: 5 };'],
  ['a.py', 'def slug(text):\n    return text\n'],
  ['a.go', 'package a\nfunc Wait() time.Duration { return time.Duration(0) }'],
  ['a.py', 'class A:\n    def __init__(self, items=None):\n        self.items = items or []\n'],
  ['src/lib.rs', 'impl Display for E { fn fmt(&self, f: &mut Formatter) -> Result { write!(f, "{self:?}") } }'],
  ['internal/mocks/store.go', 'package mocks\nfunc Get(n int) int { return n + 1 }'],
])('asks the reviewer about %s: %j', async (path, after) => {
  const findings = await judge(path, after);
  expect(findings.map(({ certain }) => certain)).toContain(false);
  expect(findings.map(({ certain }) => certain)).not.toContain(true);
});
