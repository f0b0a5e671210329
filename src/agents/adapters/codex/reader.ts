import { isObject } from '../../../system/files.ts';
import type { Usage } from '../../port.ts';
import { addDenial, describeAction, shortLine } from '../actions.ts';
import type { Fault } from '../classify.ts';
import type { Conclusion, ReaderContext, StreamReader } from '../cli.ts';
import { asCount, asFields, asList, asText, type Fields } from '../fields.ts';

const SHELL_WRAPPER = /^\S*sh -l?c (['"]?)(.*)\1$/s;
const SANDBOX_BROKEN = /^(bwrap|sandbox-exec): /;
const SANDBOX_REFUSED = /Read-only file system|Operation not permitted/;

export class CodexReader implements StreamReader {
  private ending?: Fields;
  private text = '';
  private lastError = '';
  private sandboxFault?: Fault;
  private aCommandRan = false;
  private openCommands = 0;
  private readonly denials: string[] = [];

  constructor(private readonly context: ReaderContext) {}

  read(event: Fields): void {
    if (event.type === 'turn.completed' || event.type === 'turn.failed') this.ending = event;
    else if (event.type === 'item.started') this.announce(asFields(event.item));
    else if (event.type === 'item.completed') this.readItem(asFields(event.item));
    else if (event.type === 'error') {
      const message = asText(event.message);
      if (message.startsWith('Reconnecting')) this.context.onActivity(shortLine(message));
      else this.lastError = message;
    }
  }

  isOver(): boolean {
    return this.ending !== undefined || this.sandboxFault !== undefined;
  }

  isRunningTool(): boolean {
    return this.openCommands > 0;
  }

  conclude(exitCode: number | null): Conclusion | undefined {
    if (this.sandboxFault) return { fault: this.sandboxFault };
    if (this.ending?.type === 'turn.completed') return { text: this.text, denials: this.denials };
    if (this.ending) return { fault: { message: asText(asFields(this.ending.error).message) || this.lastError } };
    return this.lastError && exitCode ? { fault: { message: this.lastError } } : undefined;
  }

  usage(): Usage | undefined {
    const usage = this.ending?.usage;
    if (!isObject(usage)) return undefined;
    return { inputTokens: asCount(usage.input_tokens), outputTokens: asCount(usage.output_tokens), costUsd: null };
  }

  private announce(item: Fields): void {
    for (const action of this.actionsOf(item)) this.context.onActivity(action);
    if (item.type === 'command_execution') this.openCommands += 1;
    // What was said before a tool call was not the final message.
    if (item.type === 'command_execution' || item.type === 'file_change') this.text = '';
  }

  private readItem(item: Fields): void {
    if (item.type === 'agent_message' && item.phase !== 'commentary') this.text = asText(item.text);
    if (item.type !== 'command_execution') return;
    this.openCommands = Math.max(0, this.openCommands - 1);
    const output = asText(item.aggregated_output);
    // When the sandbox cannot start, every command fails, the prompt is never read, and the turn still "completes".
    if (!this.aCommandRan && item.exit_code !== 0 && SANDBOX_BROKEN.test(output)) {
      this.sandboxFault = { message: `Its sandbox cannot start. ${shortLine(output)}`, cause: 'sandbox' };
      return;
    }
    this.aCommandRan = true;
    this.sandboxFault = undefined;
    if (item.status === 'declined' || (item.status === 'failed' && SANDBOX_REFUSED.test(output))) {
      for (const action of this.actionsOf(item)) addDenial(this.denials, action);
    }
  }

  private actionsOf(item: Fields): string[] {
    const { workspace } = this.context;
    const command = asText(item.command).replace(SHELL_WRAPPER, '$2');
    if (command) return [describeAction('', { command }, workspace)];
    return asList(item.changes)
      .map(asFields)
      .map(({ kind, path }) => describeAction(verbOf(kind), { file_path: path }, workspace));
  }
}

function verbOf(change: unknown): string {
  if (change === 'add') return 'Write';
  return change === 'delete' ? 'Delete' : 'Edit';
}
