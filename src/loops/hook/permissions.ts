import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { type Behavior, checkoutRules, type PathRule, patternIn } from '../../agents/adapters/claude/settings.ts';
import { statOf } from '../../system/entries.ts';
import { isInside, realPath } from '../../system/files.ts';
import type { Location } from '../../system/git/locate.ts';
import { shellQuote } from '../../system/text.ts';
import { findOwned } from './hosted-run.ts';
import type { HookInput, ToolAnswer, ToolCall } from './protocol.ts';

const GIT_OPTION = /^(--|-\d+|-[nps]|--(cached|name-only|name-status|oneline|porcelain|short|staged|stat))$/;
const LEAVES_FOLDER = /^[/~]|\.\.(\/|$)/;

/** Makes Claude Code treat the workspace of a waiting request as it treats the project. */
export function answerTool(location: Location, input: HookInput, call: ToolCall): ToolAnswer | undefined {
  const root = realPath(location.root);
  const waiting = findOwned(location, input)?.waiting ?? [];
  const workspaces = [...new Set(waiting.map(({ workspace }) => workspace))].filter((path) => realPath(path) !== root);
  if (workspaces.length === 0) return undefined;
  const rules = checkoutRules(root, process.env);
  const ruling = ruleOn(call, workspaces, rules);
  if (ruling === 'deny' || ruling === 'ask') {
    const reason = `The permission rules for this file in the checkout say: ${ruling}.`;
    return call.isAsking ? undefined : decide(ruling, reason);
  }
  if (!call.isAsking) return refuseCheckoutEdit(call, root, workspaces);
  const workspace = workspaces.find((folder) => isAllowedInProject(call, folder, ruling === 'allow'));
  return workspace ? addWorkspace(call, workspace, rules) : undefined;
}

/** What the rules say of the same file in the checkout. A refusal to read it also holds for an edit. */
function ruleOn({ name, path }: ToolCall, workspaces: string[], rules: PathRule[]): Behavior | undefined {
  const file = path && realPath(path);
  const workspace = file && workspaces.find((folder) => isInside(folder, file));
  if (!workspace) return undefined;
  const kind = isEdit(name) ? 'Edit' : 'Read';
  const matching = rules.filter(
    ({ tool, behavior, glob }) =>
      (tool === kind || (tool === 'Read' && behavior === 'deny')) &&
      picomatch.isMatch(relative(workspace, file), [glob, `${glob}/**`], { dot: true }),
  );
  return (['deny', 'ask', 'allow'] as const).find((wanted) => matching.some(({ behavior }) => behavior === wanted));
}

/** A hook can add a session directory only while it approves a call. Later calls go by the user's mode and rules. */
function addWorkspace(call: ToolCall, workspace: string, rules: PathRule[]): ToolAnswer {
  const moved = rules.map((rule) => ({
    type: 'addRules',
    behavior: rule.behavior,
    rules: [{ toolName: rule.tool, ruleContent: patternIn(workspace, rule) }],
    destination: 'session',
  }));
  const decision = {
    behavior: 'allow',
    // Given an input, Claude Code checks the user's `ask` and `deny` rules again.
    updatedInput: call.input,
    updatedPermissions: [{ type: 'addDirectories', directories: [workspace], destination: 'session' }, ...moved],
  };
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } };
}

/** A subagent starts in the checkout, so a relative path would change the user's own files. */
function refuseCheckoutEdit({ name, path }: ToolCall, root: string, workspaces: string[]): ToolAnswer | undefined {
  const file = isEdit(name) && path && realPath(path);
  if (!file || !isInside(root, file) || workspaces.some((folder) => isInside(folder, file))) return undefined;
  const wanted = workspaces.map((folder) => join(folder, relative(root, file))).join(' or ');
  return decide('deny', `That file is in the user's checkout. Change the one in your workspace: ${wanted}`);
}

function decide(permissionDecision: 'deny' | 'ask', permissionDecisionReason: string): ToolAnswer {
  return { hookSpecificOutput: { hookEventName: 'PreToolUse', permissionDecision, permissionDecisionReason } };
}

function isEdit(tool: string): boolean {
  return tool === 'Edit' || tool === 'Write';
}

/** Whether the same call would have needed no approval in the project's own folder. */
function isAllowedInProject(call: ToolCall, workspace: string, hasAllowRule: boolean): boolean {
  const { name, input, path, mode, isOutsideSession } = call;
  if (name === 'Bash') return !input.dangerouslyDisableSandbox && isReadOnlyCommand(String(input.command), workspace);
  if (!path || statOf(path)?.isSymbolicLink() || !isInside(workspace, realPath(path))) return false;
  if (name === 'Read' || name === 'Grep') return true;
  if (name === 'Glob') return !LEAVES_FOLDER.test(String(input.pattern));
  // Claude Code protects `.git`, `.claude`, `.npmrc` and the like in every mode.
  const isHidden = /(^|\/)\./.test(relative(workspace, realPath(path)));
  return isEdit(name) && (mode === 'acceptEdits' || hasAllowRule) && isOutsideSession && !isHidden;
}

/** `cd <workspace>`, alone or before git commands that only read. Claude Code asks about any git that follows a `cd`. */
function isReadOnlyCommand(command: string, workspace: string): boolean {
  const [first, ...rest] = command.trim().split(' && ');
  const spellings = [
    shellQuote(workspace),
    ...(/["'$`\\!]/.test(workspace) ? [] : [`"${workspace}"`, `'${workspace}'`]),
  ];
  return spellings.some((path) => first === `cd ${path}`) && rest.every(isGitRead);
}

function isGitRead(command: string): boolean {
  const isPathOrRevision = (word: string) => /^[\w.][\w./:~^-]*$/.test(word) && !LEAVES_FOLDER.test(word);
  const args = command.split(' ').slice(2);
  return (
    /^git (status|diff|log|show|ls-files)( |$)/.test(command) &&
    args.every((word) => GIT_OPTION.test(word) || isPathOrRevision(word))
  );
}
