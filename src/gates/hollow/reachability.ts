import { callOf } from '../source/tree/calls.ts';
import { guardOf, truthOf } from '../source/tree/constants.ts';
import {
  field,
  isFunction,
  isOnlyMention,
  isStatementList,
  namedChildren,
  selfAndAncestors,
  type Tree,
  walk,
} from '../source/tree/tree.ts';
import { type Flaw, flawOfCondition } from './assertions.ts';

const CATCHES_ASSERTIONS = {
  except_clause: /\b(BaseException|Exception|AssertionError)\b/,
  catch_clause: /\b(Throwable|Error|AssertionError|AssertionFailedError)\b/,
};
const HARMLESS_CALL =
  /^(console|log|logger|logging|print|traceback|System|warnings|str|String|repr)$|^printStackTrace$/;

/** Why the failure of `node` would never reach the runner from inside `fn`. */
export function whyUnreported(node: Tree, fn: Tree, throws: boolean): Flaw | undefined {
  for (const step of selfAndAncestors(node, fn)) {
    const guard = guardOf(step);
    const idle = guard && flawOfCondition(guard.condition, !guard.needs);
    if (idle) return idle === 'self-comparing' ? idle : 'unreachable';
    if (followsReturn(step) || isInEmptyLoop(step) || isNeverCalled(step, fn)) return 'unreachable';
    if (throws && isSwallowed(step)) return 'swallowed';
  }
  return undefined;
}

const firstExits = new WeakMap<Tree, number>();

function followsReturn(statement: Tree): boolean {
  const list = statement.parent;
  if (
    !list ||
    !isStatementList(list) ||
    /^(function_declaration|function_item|labeled_statement)$/.test(statement.type)
  )
    return false;
  const exit = firstExits.get(list) ?? namedChildren(list).find(alwaysLeaves)?.start ?? list.end;
  firstExits.set(list, exit);
  return exit < statement.start;
}

function alwaysLeaves(statement: Tree | undefined): boolean {
  if (!statement || statement.children[0]?.type === 'attribute_item') return false;
  if (/^(return|continue)_(statement|expression)$/.test(statement.type)) return true;
  if (/^if_/.test(statement.type)) {
    return truthOf(field(statement, 'condition')) === true && alwaysLeaves(field(statement, 'consequence'));
  }
  return (
    (statement.type === 'expression_statement' || isStatementList(statement)) &&
    namedChildren(statement).some(alwaysLeaves)
  );
}

function isInEmptyLoop(step: Tree): boolean {
  const loop = step.parent;
  if (!loop) return false;
  if (step.role === 'arguments') return /^\[\s*\]\.(forEach|map)$/.test(field(loop, 'function')?.text ?? '');
  if (step.role !== 'body' || !loop.type.startsWith('for_')) return false;
  const items = field(loop, 'right', 'value') ?? field(namedChildren(loop)[0], 'right');
  return /^(\[\s*\]|\(\)|range\(0\)|0\.\.0|\[\]\w+\{\})$/.test(items?.text ?? '');
}

function isNeverCalled(step: Tree, fn: Tree): boolean {
  if (!isFunction(step) || !step.parent) return false;
  const isDeclared = isStatementList(step.parent) && step.parent.parent?.type !== 'class_definition';
  const name = step.parent.type === 'variable_declarator' ? field(step.parent, 'name') : field(step, 'name');
  if (!name || /^method/.test(step.type) || step.parent.type === 'declaration_list') return false;
  if (!isDeclared && step.parent.type !== 'variable_declarator') return false;
  return isOnlyMention(name, fn);
}

function isSwallowed(step: Tree): boolean {
  const holder = step.parent;
  if (!holder) return false;
  if (step.role === 'body' && /^try_(with_resources_)?statement$/.test(holder.type)) {
    const cleanup = namedChildren(holder).find(({ type }) => type === 'finally_clause');
    const handler = namedChildren(holder).find(catchesAssertions);
    return (
      alwaysLeaves(namedChildren(cleanup).at(-1)) ||
      (handler !== undefined && dropsError(namedChildren(handler).at(-1)))
    );
  }
  if (step.role === 'body' && holder.type === 'with_statement') {
    const clause = namedChildren(holder)[0]?.text ?? '';
    return /\bsuppress\(/.test(clause) && CATCHES_ASSERTIONS.except_clause.test(clause);
  }
  if (step.role === 'object' && field(holder, 'property')?.text === 'catch') {
    const handler = callOf(holder.parent)?.args[0];
    return isFunction(handler) && dropsError(field(handler, 'body'));
  }
  return (
    callOf(step)?.name === 'catch_unwind' &&
    /^let _ =|^[\w:]*catch_unwind.*(\)|\.ok\(\));$/s.test(statementAround(step))
  );
}

function statementAround(node: Tree): string {
  const statement = selfAndAncestors(node).find(({ parent }) => isStatementList(parent));
  return /\.(unwrap|expect)\w*\([^()]*\);$/.test(statement?.text ?? '') ? '' : (statement?.text ?? '');
}

function catchesAssertions(clause: Tree): boolean {
  if (clause.type !== 'catch_clause' && clause.type !== 'except_clause') return false;
  const filter = namedChildren(clause).find(({ role, type }) => role === 'value' || type === 'catch_formal_parameter');
  return !filter || CATCHES_ASSERTIONS[clause.type].test(filter.text);
}

/** A handler that at most logs. One that stores the error or hands it on may still fail the test. */
function dropsError(handler: Tree | undefined): boolean {
  return walk(handler).every((node) => {
    const call = callOf(node);
    if (call) return call.chain.some((name) => HARMLESS_CALL.test(name));
    return (
      !/^(throw|raise|assert)_statement$|assignment|^update_expression$/.test(node.type) && !/^expect\b/.test(node.text)
    );
  });
}
