import { stringify } from 'smol-toml';

const READ_TOOLS = ['read_file', 'list_directory', 'glob', 'grep_search'];
export const WRITE_TOOLS = ['write_file', 'replace', 'run_shell_command'];

/**
 * Denies every tool, then allows the few that the role needs. No approval mode is read-only by itself:
 * from `plan` and from `default` the model can switch itself to `yolo`.
 */
export function policyFor(access: 'read' | 'write'): string {
  const allowed =
    access === 'read'
      ? { toolName: READ_TOOLS }
      : { toolName: [...READ_TOOLS, ...WRITE_TOOLS], allowRedirection: true, allowCommandSubstitution: true };
  return stringify({
    rule: [
      { toolName: '*', decision: 'deny', priority: 900 },
      { ...allowed, decision: 'allow', priority: 950 },
    ],
  });
}
