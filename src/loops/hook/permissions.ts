import { join, relative } from 'node:path';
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
  return call.isAsking ? addWorkspace(call, workspaces) : refuseCheckoutEdit(call, root, workspaces);
}

/** A hook can add a session directory only while it approves a call. Later calls go by the user's mode and rules. */
function addWorkspace(call: ToolCall, workspaces: string[]): ToolAnswer | undefined {
  const workspace = workspaces.find((folder) => isAllowedInProject(call, folder));
  if (!workspace) return undefined;
  const decision = {
    behavior: 'allow',
    // Given an input, Claude Code checks the user's `ask` and `deny` rules again.
    updatedInput: call.input,
    updatedPermissions: [{ type: 'addDirectories', directories: [workspace], destination: 'session' }],
  };
  return { hookSpecificOutput: { hookEventName: 'PermissionRequest', decision } };
}

/** A subagent starts in the checkout, so a relative path would change the user's own files. */
function refuseCheckoutEdit({ path }: ToolCall, root: string, workspaces: string[]): ToolAnswer | undefined {
  const file = path && realPath(path);
  if (!file || !isInside(root, file) || workspaces.some((folder) => isInside(folder, file))) return undefined;
  const wanted = workspaces.map((folder) => join(folder, relative(root, file))).join(' or ');
  return {
    hookSpecificOutput: {
      hookEventName: 'PreToolUse',
      permissionDecision: 'deny',
      permissionDecisionReason: `That file is in the user's checkout. Change the one in your workspace: ${wanted}`,
    },
  };
}

/** Whether the same call would have needed no approval in the project's own folder. */
function isAllowedInProject({ name, input, path, mode, isOutsideSession }: ToolCall, workspace: string): boolean {
  if (name === 'Bash') return !input.dangerouslyDisableSandbox && onlyLooks(String(input.command), workspace);
  if (!path || statOf(path)?.isSymbolicLink() || !isInside(workspace, realPath(path))) return false;
  if (name === 'Read' || name === 'Grep') return true;
  if (name === 'Glob') return !LEAVES_FOLDER.test(String(input.pattern));
  // Claude Code protects `.git`, `.claude`, `.npmrc` and the like in every mode.
  const isHidden = /(^|\/)\./.test(relative(workspace, realPath(path)));
  return ['Edit', 'Write'].includes(name) && mode === 'acceptEdits' && isOutsideSession && !isHidden;
}

/** `cd <workspace>`, alone or before git commands that only read. Claude Code asks about any git that follows a `cd`. */
function onlyLooks(command: string, workspace: string): boolean {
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
