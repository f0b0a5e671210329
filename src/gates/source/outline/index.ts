import { hashOf } from '../../../system/hash.ts';
import type { ChangedFile } from '../../change.ts';
import type { DeclaredTest } from '../declared-test.ts';
import { belongsToTests, isTestInput, isThirdParty, mayHoldTests } from '../file-kinds.ts';
import { lineFinder } from '../lines.ts';
import { languageOf, type SourceLanguage } from '../parse.ts';
import { shapeOf } from '../tree/shape.ts';
import { parseTree, selfAndAncestors, type Tree } from '../tree/tree.ts';
import { findGoTests } from './go.ts';
import { findJavaTests } from './java.ts';
import { findJavaScriptTests, guessScriptTests } from './javascript.ts';
import type { DetectedTest } from './marks.ts';
import { findPythonTests } from './python.ts';
import { findRustTests, isTestOnlyItem } from './rust.ts';
import { findSupport, type Support } from './support.ts';
import { findTextTests, isTestScript, textTree } from './text.ts';

export interface FoundTest extends DetectedTest, DeclaredTest {
  outline: Outline;
}

/** One version of a file, as tests and what supports them. In a source file, only its test code counts. */
export interface Outline {
  path: string;
  source: string;
  /** Absent where the file was read as text. */
  language?: SourceLanguage;
  root: Tree;
  /** As opposed to a source file with tests in it. */
  isTestFile: boolean;
  tests: FoundTest[];
  support: Support[];
  errorLine?: number;
  lineAt(offset: number): number;
}

export interface OutlinedChange {
  file: ChangedFile;
  before?: Outline;
  after?: Outline;
}

const outlined = new WeakMap<ChangedFile, Promise<OutlinedChange>>();

/** Several gates read the same change, so each file is parsed once. */
export function outlineChange(file: ChangedFile): Promise<OutlinedChange> {
  const read = async () => ({
    file,
    before: await outlineOf(file.path, file.before),
    after: await outlineOf(file.path, file.after),
  });
  const change = outlined.get(file) ?? read();
  outlined.set(file, change);
  return change;
}

/** Undefined for data, and for source without tests. */
export async function outlineOf(path: string, source: string | undefined): Promise<Outline | undefined> {
  if (source === undefined || isThirdParty(path)) return undefined;
  if (!belongsToTests(path) && !mayHoldTests(path) && !hasInlineTests(path, source)) return undefined;
  if (isOnlyNamedLikeTests(path, source)) return undefined;
  const parsed = await parseTree(path, source);
  if (!parsed && (!isTestScript(path) || isTestInput(path) || isExtensionlessData(path, source))) return undefined;
  const root = parsed?.root ?? textTree(source);
  const detectedTests = isTestInput(path) ? [] : findTests(path, source, root, parsed?.language);
  const isTestFile =
    belongsToTests(path) || (!hasInlineTests(path, source) && detectedTests.some(({ guessed }) => !guessed));
  if (!isTestFile && !hasInlineTests(path, source)) return undefined;
  for (const { node } of detectedTests) node.isTest = true;
  const nodes = detectedTests.map(({ node }) => node);
  const support = findSupport(root, nodes).filter(({ node }) => isTestFile || isTestCode(node));
  const outline: Outline = {
    ...parsed,
    path,
    source,
    root,
    isTestFile,
    tests: [],
    support,
    lineAt: lineFinder(source),
  };
  outline.tests = detectedTests.map((detected) => completed(detected, outline));
  return outline;
}

/**
 * Product code can have a `tests.py` or a `test_connection(host)`. Real Python tests mention `assert` or a framework.
 */
function isOnlyNamedLikeTests(path: string, source: string): boolean {
  const isAmongSource = /\/tests?\.py$|^(src|lib|app)\/.*\.py$/.test(path) && !/(^|\/)tests?\/|conftest/.test(path);
  return isAmongSource && /^def test\w*\(\w/m.test(source) && !/^\s*assert\b|pytest|unittest|TestCase/m.test(source);
}

function isExtensionlessData(path: string, source: string): boolean {
  return !/\.\w+$/.test(path) && !source.startsWith('#!');
}

function hasInlineTests(path: string, source: string): boolean {
  const language = languageOf(path);
  if (language === 'rust') return /#\[[^\]]*test/.test(source);
  return language === 'javascript' && /^\s*if \(import\.meta\.vitest\)/m.test(source);
}

/** Code in a source file that exists for its tests alone. */
export function isTestCode(node: Tree): boolean {
  return selfAndAncestors(node).some(
    (step) => step.parent && (isTestOnlyItem(step) || step.text.startsWith('if (import.meta.vitest)')),
  );
}

function findTests(path: string, source: string, root: Tree, language: SourceLanguage | undefined): DetectedTest[] {
  switch (language) {
    case 'javascript': {
      const tests = findJavaScriptTests(root);
      return tests.length > 0 ? tests : guessScriptTests(root);
    }
    case 'python':
      return path.endsWith('conftest.py') ? [] : findPythonTests(root);
    case 'go':
      return path.endsWith('_test.go') ? findGoTests(root, source) : [];
    case 'rust':
      return findRustTests(root);
    case 'java':
      return findJavaTests(root);
    default:
      return findTextTests(path, root);
  }
}

function completed(detected: DetectedTest, outline: Outline): FoundTest {
  const { node, marks } = detected;
  return {
    ...detected,
    outline,
    file: outline.path,
    line: outline.lineAt(node.start),
    endLine: outline.lineAt(node.end - 1),
    marker: (['skip', 'only', 'inverted'] as const).find((mark) => marks.includes(mark)),
    fingerprint: hashOf(shapeOf(node), 16),
  };
}

/** Without the syntax, so that it can be stored. */
export function declared({ name, suites, file, line, endLine, marker, fingerprint }: FoundTest): DeclaredTest {
  return { name, suites, file, line, endLine, ...(marker && { marker }), fingerprint };
}
