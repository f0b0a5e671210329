import type { HostRequest } from '../agents/mailbox.ts';
import type { RunState } from '../state/record.ts';

/** As `next --json` prints it. */
export type Next = { state: RunState } & (
  | ({ type: 'request'; schema: unknown } & Omit<HostRequest, 'pid'>)
  | {
      type: 'question';
      id: string;
      question: string;
      detail: string | null;
      options: string[];
      assumption: string | null;
    }
  | { type: 'end'; exit_code: number | null; message: string; remedy: string | null; summary: string | null }
  | { type: 'working' }
);

export function describeNext(next: Next): string {
  switch (next.type) {
    case 'request':
      return [
        `Request:   ${next.id}`,
        `Step:      ${next.step} (${next.access === 'write' ? 'may change files' : 'read-only'})`,
        `Workspace: ${next.workspace}`,
        `Prompt:    ${next.prompt_file}`,
        ...(next.schema_file ? [`Schema:    ${next.schema_file}`] : []),
        '',
        `Do what the prompt says, in a fresh context. Then run: angry-ralph reply ${next.id} --file <the reply>`,
      ].join('\n');
    case 'question':
      return [
        `Question for the user: ${next.question}`,
        ...(next.detail ? [next.detail] : []),
        ...next.options.map((option, index) => `  ${index + 1}. ${option}`),
        '',
        `Answer with: angry-ralph reply ${next.id} <a number, or their words>`,
      ].join('\n');
    case 'end':
      return [next.summary, `The run has ended: ${next.state}. ${next.message}`, next.remedy]
        .filter(Boolean)
        .join('\n');
    case 'working':
      return 'The run is at work and needs nothing yet. Run `angry-ralph next` again.';
  }
}
