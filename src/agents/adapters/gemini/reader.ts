import { isObject } from '../../../system/files.ts';
import { MAX_REPLY_BYTES, type Usage } from '../../port.ts';
import { addDenial, describeAction } from '../actions.ts';
import type { Fault } from '../classify.ts';
import type { Conclusion, ReaderContext, StreamReader } from '../cli.ts';
import { asCount, asFields, asText, type Fields } from '../fields.ts';
import { WRITE_TOOLS } from './policy.ts';

const MAX_OPEN_CALLS = 1000;
const BEYOND_READING = [...WRITE_TOOLS, 'enter_plan_mode', 'exit_plan_mode'];

/** gemini's own exit codes, and HTTP statuses modulo 256. */
const EXIT_CODES = new Map<number | null, Omit<Fault, 'message'>>([
  [41, { cause: 'login' }],
  [44, { cause: 'sandbox' }],
  [52, { cause: 'setup' }],
  [55, { cause: 'trust' }],
  [401 % 256, { cause: 'login' }],
  [403 % 256, { likelyCause: 'login' }],
  [429 % 256, { likelyCause: 'passing' }],
  ...[500, 502, 503, 504].map((status) => [status % 256, { cause: 'passing' }] as const),
]);

export class GeminiReader implements StreamReader {
  private result?: Fields;
  private text = '';
  /** An error or warning that no further work followed, such as a detected loop. */
  private lastNotice = '';
  private breach?: Fault;
  private readonly openCalls = new Map<unknown, { tool: string; action: string }>();
  private readonly denials: string[] = [];

  constructor(private readonly context: ReaderContext) {}

  read(event: Fields): void {
    if (event.type === 'result') this.result = event;
    else if (event.type === 'error') this.lastNotice = asText(event.message);
    else if (event.type === 'tool_use') this.readCall(event);
    else if (event.type === 'tool_result') this.readCallResult(event);
    else if (event.type === 'message' && event.role === 'assistant') {
      this.lastNotice = '';
      if (this.text.length <= MAX_REPLY_BYTES) this.text += asText(event.content);
    }
  }

  isOver(): boolean {
    return this.result !== undefined || this.breach !== undefined;
  }

  isRunningTool(): boolean {
    return this.openCalls.size > 0;
  }

  conclude(exitCode: number | null): Conclusion | undefined {
    if (this.breach) return { fault: this.breach };
    const byExitCode = EXIT_CODES.get(exitCode);
    if (!this.result) return byExitCode && { fault: { ...byExitCode, message: this.lastNotice } };
    const wasStopped = this.lastNotice !== '' && (this.text === '' || /^Loop detected/.test(this.lastNotice));
    if (this.result.status === 'success' && !wasStopped) return { text: this.text, denials: this.denials };
    return { fault: { ...byExitCode, message: asText(asFields(this.result.error).message) || this.lastNotice } };
  }

  usage(): Usage | undefined {
    const stats = this.result?.stats;
    if (!isObject(stats)) return undefined;
    const inputTokens = asCount(stats.input_tokens);
    // Thinking is billed as output, and shows only in the total.
    const outputTokens = Math.max(asCount(stats.output_tokens), asCount(stats.total_tokens) - inputTokens);
    return { inputTokens, outputTokens, costUsd: null };
  }

  private readCall(event: Fields): void {
    const action = describeAction(event.tool_name, event.parameters, this.context.workspace);
    if (this.openCalls.size < MAX_OPEN_CALLS)
      this.openCalls.set(event.tool_id, { tool: asText(event.tool_name), action });
    this.context.onActivity(action);
    // The result has no text. The final message is what follows the last tool call.
    this.text = '';
  }

  private readCallResult(event: Fields): void {
    const call = this.openCalls.get(event.tool_id);
    this.openCalls.delete(event.tool_id);
    if (!call) return;
    const { type, message } = asFields(event.error);
    if (
      type === 'policy_violation' ||
      type === 'tool_not_registered' ||
      /^Path not in workspace/.test(asText(message))
    ) {
      addDenial(this.denials, call.action);
    }
    // gemini ignores a policy that fails to load, so watch for tool calls that the policy should have refused.
    if (this.context.access === 'read' && event.status === 'success' && BEYOND_READING.includes(call.tool)) {
      this.breach ??= { message: `Its read-only policy is not in force: it ran \`${call.action}\`.`, cause: 'policy' };
    }
  }
}
