import { realpathSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { refuseIfOwnedElsewhere, remainingWork, resumeLoop } from '../../loops/hook/start.ts';
import { runLoop } from '../../loops/promise-loop.ts';
import type { Invocation } from '../../runs/run.ts';
import { readField } from '../../state/conversation/front-matter.ts';
import { hostSession } from '../../state/conversation/host.ts';
import { type ConversationLoop, LOOP_FILE } from '../../state/conversation/loop-file.ts';
import { EXIT } from '../../system/errors.ts';
import { readFlags } from '../config/read.ts';
import { withAgentFlags } from './agent-flags.ts';

/** `resume` for a loop that began in a conversation. Outside one, it goes on as a `loop` with the iterations left. */
export async function resumeConversationLoop(invocation: Invocation, loop: ConversationLoop): Promise<number> {
  const { config: _file, ...typed } = invocation.flags;
  const changes = { cap: readFlags(typed).max_iterations };
  const session = hostSession();
  const isDetached = process.connected === true;
  if (session && !typed.builder && !isDetached) {
    process.stdout.write(`${resumeLoop(loop.project, { session }, changes)}\n`);
    return EXIT.done;
  }

  refuseIfOwnedElsewhere(loop, session);
  const { iteration, cap, promise, prompt } = remainingWork(loop, changes);
  const file = readField(loop.matter, 'prompt_file');
  const headless: Invocation = {
    ...invocation,
    flags: { ...invocation.flags, completion_promise: promise, max_iterations: cap > 0 ? cap - iteration + 1 : 0 },
    listener(event) {
      // From here on the run's record holds the prompt.
      if (event.type === 'run_started') rmSync(join(loop.project, LOOP_FILE), { force: true });
      invocation.listener(event);
    },
  };
  const source = { text: prompt, file: file && resolve(loop.project, file) };
  return runLoop(withAgentFlags(headless, 'loop'), { cwd: realpathSync(loop.project), prompt: source, fresh: true });
}
