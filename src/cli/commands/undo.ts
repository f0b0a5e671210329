import { runUndo } from '../../phases/undo/index.ts';
import type { CommandInput } from '../input.ts';
import { invoke } from '../running/invoke.ts';

export default function undo({ args: [section = ''], options }: CommandInput): Promise<number> {
  const request = { section, withDependents: options.withDependents === true };
  return invoke(options, (invocation) => runUndo(invocation, request));
}
