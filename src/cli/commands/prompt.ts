import { improvePrompt } from '../../loops/improver/index.ts';
import type { CommandInput } from '../input.ts';
import { invokeWithText } from '../loops/input.ts';

export default function prompt(input: CommandInput): Promise<number> {
  const fresh = input.options.fresh === true;
  return invokeWithText(input, { label: 'idea' }, (invocation, cwd, idea) =>
    improvePrompt(invocation, { cwd, idea: idea?.text, fresh }),
  );
}
