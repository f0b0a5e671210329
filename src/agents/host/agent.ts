import { pause } from '../../system/clock.ts';
import { callName } from '../calls/store.ts';
import type { Agent, CallKey } from '../port.ts';
import type { Mailbox } from './mailbox.ts';

const POLL_MS = 100;

/** The same across restarts, and never the id of another run's request. */
export function hostRequestId(runId: string, key: CallKey): string {
  return `${callName(key)}-${runId.slice(-6)}`;
}

/** An agent that fetches its requests with `next`: an interactive agent, or a person with any chat model. */
export function createHostAgent(name: string, runId: string, mailbox: Mailbox, announce: (id: string) => void): Agent {
  return {
    name,
    async call(request) {
      const id = hostRequestId(runId, request);
      const { step, section = null, access, workspace, promptFile, schemaFile = null } = request;
      const posted = {
        id,
        step,
        section,
        access,
        workspace,
        prompt_file: promptFile,
        schema_file: schemaFile,
        pid: process.pid,
      };
      mailbox.post(posted);
      announce(id);
      request.onActivity('waiting for `angry-ralph next`');
      for (;;) {
        const text = mailbox.replyTo(id);
        if (text !== undefined) return { kind: 'reply', text };
        // Nobody could collect a request whose file was damaged or deleted, and the run would wait forever.
        if (!mailbox.holds(id)) mailbox.post(posted);
        await pause(POLL_MS, request.signal);
      }
    },
  };
}
