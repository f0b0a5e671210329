import type { HostRequest } from '../agents/host/mailbox.ts';
import type { RunState } from '../state/events.ts';
import { shellQuote } from '../system/text.ts';

/** `reply_file` is a place for the reply where writing it is no change to the workspace. */
type Request = Omit<HostRequest, 'pid'> & { reply_file: string };

/** As `next --json` prints it. */
export type Next = { state: RunState; warnings?: string[] } & (
  | ({ type: 'request'; schema: unknown; also_waiting: Request[] } & Request)
  | {
      type: 'question';
      id: string;
      question: string;
      detail: string | null;
      options: string[];
      assumption: string | null;
      reply_file: string;
    }
  | { type: 'end'; exit_code: number | null; message: string; remedy: string | null; summary: string | null }
  | { type: 'working' }
);

/** Warnings come last, since a driver goes by the first words. */
export function describeNext(next: Next): string {
  return [describeStep(next), ...(next.warnings ?? []).map((text) => `Warning for the user: ${text}`)].join('\n\n');
}

function describeStep(next: Next): string {
  switch (next.type) {
    case 'request':
      return [next, ...next.also_waiting].map(describeRequest).join('\n\n');
    case 'question':
      return [
        `Question for the user: ${next.question}`,
        ...(next.detail ? [next.detail] : []),
        ...next.options.map((option, index) => `  ${index + 1}. ${option}`),
        '',
        `Answer with: angry-ralph reply ${next.id} <a number>`,
        `Or write their words to a file, and run: ${replyCommand(next)}`,
      ].join('\n');
    case 'end':
      return [next.summary, `The run has ended: ${next.state}. ${next.message}`, next.remedy]
        .filter(Boolean)
        .join('\n');
    case 'working':
      return 'The run is at work and needs nothing yet. Run `angry-ralph next` again.';
  }
}

function describeRequest(request: Request): string {
  return [
    `Request:   ${request.id}`,
    `Step:      ${request.step} (${request.access === 'write' ? 'may change files' : 'read-only'})`,
    `Workspace: ${request.workspace}`,
    `Prompt:    ${request.prompt_file}`,
    ...(request.schema_file ? [`Schema:    ${request.schema_file}`] : []),
    '',
    'Have the prompt followed in a fresh context, with the workspace as its current folder.',
    `With the reply in its file, run: ${replyCommand(request)}`,
  ].join('\n');
}

function replyCommand({ id, reply_file }: Pick<Request, 'id' | 'reply_file'>): string {
  return `angry-ralph reply ${id} --file ${shellQuote(reply_file)}`;
}
