import { isObject } from '../../../system/files.ts';
import { type AgentRequest, MAX_REPLY_BYTES, type Usage } from '../../port.ts';
import { addDenial, describeAction, shortLine } from '../actions.ts';
import type { Conclusion } from '../cli.ts';
import { asCount, asFields, asList, asText, type Fields } from '../fields.ts';
import type { Preset } from './preset.ts';

const MAX_OPEN_TOOLS = 1000;
const VERBS: Record<string, string> = { read: 'Read', edit: 'Edit', delete: 'Delete', move: 'Move' };

interface Tool {
  kind: string;
  action: string;
}

/** Follows a session's updates. It takes any object and never throws. */
export class Turn {
  usage?: Usage;
  /** What was said since the last tool call: anything earlier was narration. */
  private text = '';
  private lastPiece = '';
  private countsEachRequest = false;
  private readonly openTools = new Map<unknown, Tool>();
  private readonly denials: string[] = [];

  constructor(
    private readonly preset: Preset,
    private readonly request: Pick<AgentRequest, 'workspace' | 'onActivity' | 'onOutput'>,
  ) {}

  /** Returns whether the update came from the model. */
  read(update: Fields): boolean {
    const type = asText(update.sessionUpdate);
    const { usage } = asFields(update._meta);
    if (isObject(usage) && type === 'agent_message_chunk') {
      this.countsEachRequest = true;
      this.count(usage);
    }
    if (type === 'agent_message_chunk') this.readPiece(asText(asFields(update.content).text));
    else if (type === 'usage_update') this.readCost(asFields(update.cost));
    else if (type.startsWith('tool_call')) {
      if (type === 'tool_call') this.flush();
      this.request.onOutput(JSON.stringify(update));
      this.noteTool(update);
    }
    return /^(agent_|tool_call)/.test(type);
  }

  /** Each message about a tool call may give only the fields that have changed. */
  noteTool({ toolCallId: id, kind, title, status, rawInput, locations }: Fields): Tool {
    const known = this.openTools.get(id);
    const tool = { kind: asText(kind) || known?.kind || '', action: known?.action ?? '' };
    const { command } = asFields(rawInput);
    const file_path = VERBS[tool.kind] && asFields(asList(locations)[0]).path;
    if (command || file_path) {
      tool.action = describeAction(VERBS[tool.kind], { command, file_path }, this.request.workspace);
    } else tool.action ||= shortLine(asText(title));

    if (status === 'completed' || status === 'failed') this.openTools.delete(id);
    else if (known || this.openTools.size < MAX_OPEN_TOOLS) this.openTools.set(id, tool);
    if (tool.action && tool.action !== known?.action) this.request.onActivity(tool.action);
    return tool;
  }

  noteDenial(id: unknown, action: string): void {
    this.flush();
    this.openTools.delete(id);
    addDenial(this.denials, action);
  }

  isRunningTool(): boolean {
    return this.openTools.size > 0;
  }

  conclude({ stopReason, usage }: Fields): Conclusion {
    if (isObject(usage) && !this.countsEachRequest) this.count(usage);
    const { text, lastPiece, denials } = this;
    this.flush();
    if (this.preset.failure?.test(lastPiece)) return { fault: { message: lastPiece } };
    const wasRefused = stopReason === 'cancelled' && denials.length > 0;
    if (stopReason === 'end_turn' || wasRefused) return { text, denials };
    return { fault: { message: `It stopped before its reply, for the reason "${asText(stopReason)}".` } };
  }

  /** The transcript gets whole messages, since a secret that is cut in two would not be masked. */
  flush(): void {
    if (this.text) this.request.onOutput(this.text);
    this.text = '';
    this.lastPiece = '';
  }

  private readPiece(piece: string): void {
    if (!piece) return;
    if (this.preset.notice?.test(piece)) {
      this.request.onOutput(piece);
      return;
    }
    this.lastPiece = piece;
    if (this.text.length <= MAX_REPLY_BYTES) this.text += piece;
  }

  private readCost({ amount, currency }: Fields): void {
    if (currency === 'USD') this.usage = { inputTokens: 0, outputTokens: 0, ...this.usage, costUsd: asCount(amount) };
  }

  /** Agents differ on whether the input includes cached tokens, but the total does. */
  private count({ inputTokens, outputTokens, totalTokens }: Fields): void {
    const input = Math.max(asCount(inputTokens), asCount(totalTokens) - asCount(outputTokens));
    this.usage = {
      inputTokens: input + (this.usage?.inputTokens ?? 0),
      outputTokens: asCount(outputTokens) + (this.usage?.outputTokens ?? 0),
      costUsd: this.usage?.costUsd ?? null,
    };
  }
}
