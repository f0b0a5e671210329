import { callOf } from '../tree/calls.ts';
import { guardOf, not, truthOf } from '../tree/constants.ts';
import { BRANCH, field, isFunction, isOnlyMention, selfAndAncestors, type Tree, walk } from '../tree/tree.ts';

/** `maybe-skip` depends on a condition, such as the platform. */
export type Mark = 'skip' | 'maybe-skip' | 'only' | 'inverted';

/** A test as one language's detector finds it. */
export interface DetectedTest {
  name: string;
  suites: string[];
  /** All of it, decorators and attributes included. */
  node: Tree;
  /** Its function; absent where it has none of its own. */
  fn?: Tree;
  marks: Mark[];
  /** Recognised by a naming convention rather than a runner's rule, so nothing about it is certain. */
  guessed?: boolean;
}

const SKIP_CALL =
  /^(\w+\.(skip|todo|fixme|Skip|Skipf|SkipNow|skipTest|xfail)|\w+\.T\.Skipf?|skip|pending|(\w+\.)*SkipTest|Assumptions\.abort)$/;

export function skipWhen(truth: boolean | undefined): Mark[] {
  if (truth === undefined) return ['maybe-skip'];
  return truth ? ['skip'] : [];
}

/** Skips that are called in `scope`, outside the tests that it holds. */
export function skipsCalledIn(scope: Tree | undefined, receivers: readonly string[]): Mark[] {
  if (!scope || !/skip|todo|fixme|xfail|pending|assum/i.test(scope.text)) return [];
  return walk(scope, (node) => !node.isTest).flatMap((node) => {
    const call = callOf(node);
    if (!call) return [];
    if (call.name === 'importorskip' || /^assume(That|NotNull)$/.test(call.name)) return ['maybe-skip'];
    const runs = () => runsAlways(node, scope);
    if (/^assume(True|False)$/.test(call.name)) {
      const truth = truthOf(call.args[0]);
      return skipWhen(runs() && (call.name === 'assumeTrue' ? not(truth) : truth));
    }
    if (!SKIP_CALL.test(call.chain.join('.')) || call.args.some(isFunction)) return [];
    if (!receivers.includes(call.chain[0] ?? '')) return [];
    const takesCondition = call.name === 'skip' && node.type === 'call_expression' && call.args[0];
    return skipWhen(runs() && (takesCondition ? truthOf(takesCondition) : true));
  });
}

/** Whether running `scope` runs `node`: always, never, or (undefined) it depends. */
function runsAlways(node: Tree, scope: Tree): boolean | undefined {
  const steps = selfAndAncestors(node, scope).map((step) => {
    const guard = guardOf(step);
    if (guard) return guard.needs ? truthOf(guard.condition) : not(truthOf(guard.condition));
    const holder = step.parent;
    return holder && holder !== scope && (BRANCH.test(holder.type) || isFunction(holder)) ? undefined : true;
  });
  if (steps.includes(false)) return false;
  return steps.includes(undefined) ? undefined : true;
}

/** A test that is declared under an `if` runs only when that holds. */
export function skipsAround(test: Tree): Mark[] {
  return selfAndAncestors(test).flatMap((step): Mark[] => {
    if (isNeverMentioned(step)) return ['skip'];
    const guard = guardOf(step);
    if (!guard || guard.condition.text.includes('import.meta.vitest')) return [];
    return skipWhen(guard.needs ? not(truthOf(guard.condition)) : truthOf(guard.condition));
  });
}

/** A function of the file's own that nothing calls. */
function isNeverMentioned(node: Tree): boolean {
  const isBound = node.parent?.type === 'variable_declarator' && isFunction(node);
  const name =
    isBound || node.type === 'function_declaration' ? field(isBound ? node.parent : node, 'name') : undefined;
  const [root, statement] = selfAndAncestors(node).reverse();
  if (!name || root?.type !== 'program' || statement?.type === 'export_statement') return false;
  return isOnlyMention(name, root);
}
