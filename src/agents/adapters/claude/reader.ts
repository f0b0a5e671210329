import { isObject } from '../../../system/files.ts';
import type { Usage } from '../../port.ts';
import { addDenial, describeAction, shortLine } from '../actions.ts';
import type { Fault } from '../classify.ts';
import type { Conclusion, ReaderContext, StreamReader } from '../cli.ts';
import { asCount, asFields, asList, asText, type Fields } from '../fields.ts';
import { fromEpoch } from '../reset-time.ts';

/** The CLI retries a refused key for three minutes. A few tries are enough for a token to be refreshed. */
const MAX_LOGIN_RETRIES = 3;

const OVERAGE =
  'The usage limit is reached, and more would be billed as extra usage. To pay for that, set agents.claude.allow_overage.';

const ERROR_FIELDS = new Map<string, Omit<Fault, 'message'>>([
  ['authentication_failed', { cause: 'login' }],
  ['oauth_org_not_allowed', { cause: 'account' }],
  ['model_not_found', { cause: 'model' }],
  ['server_error', { cause: 'passing' }],
  // A subscription's limit also comes under these two, and only the wording tells it apart.
  ['rate_limit', { likelyCause: 'passing' }],
  ['billing_error', { likelyCause: 'billing' }],
]);

export class ClaudeReader implements StreamReader {
  private result?: Fields;
  /** Set while the latest message is one that the CLI made up to report an API error. */
  private apiError?: Fault;
  private rejection?: Fault;
  /** Set once a request was billed as extra usage that the user has not allowed. */
  private overage?: Fault;
  private loginRetries = 0;
  private openTools = 0;
  private lastMessageId?: unknown;
  private usageSoFar?: Usage;

  constructor(private readonly context: ReaderContext) {}

  read(event: Fields): void {
    if (event.type === 'result') this.result = event;
    else if (event.type === 'assistant') this.readMessage(event);
    else if (event.type === 'user') this.openTools = Math.max(0, this.openTools - 1);
    else if (event.type === 'rate_limit_event') this.readLimit(asFields(event.rate_limit_info));
    // Background work that ends after a result starts another turn, with a result of its own.
    else if (event.subtype === 'init') this.result = undefined;
    else if (event.subtype === 'api_retry') {
      this.loginRetries = event.error === 'authentication_failed' ? this.loginRetries + 1 : 0;
      this.context.onActivity(shortLine(`Retrying: ${asText(event.error)}`));
    }
  }

  isOver(): boolean {
    return this.result !== undefined || this.loginRetries >= MAX_LOGIN_RETRIES || this.mustStop();
  }

  isRunningTool(): boolean {
    return this.openTools > 0;
  }

  mustStop(): boolean {
    return this.overage !== undefined;
  }

  conclude(): Conclusion | undefined {
    const { result, apiError, rejection, overage } = this;
    // Also after a result, or a run of short calls would go on paying.
    if (overage) return { fault: overage };
    if (!result) {
      if (this.isOver()) return { fault: { message: 'The API refused the login or key.', cause: 'login' } };
      const fault = rejection ?? apiError;
      return fault && { fault };
    }
    if (result.is_error === true || asText(result.subtype).startsWith('error') || apiError) {
      // With `errors`, `result` is what the model last said.
      const message = asList(result.errors).map(asText).join('\n') || asText(result.result) || asText(result.subtype);
      return { fault: rejection ? { ...rejection, message } : { ...apiError, message } };
    }
    if (result.num_turns === 0) return { fault: { message: `No model was called. ${asText(result.result)}` } };

    const denials: string[] = [];
    for (const denial of asList(result.permission_denials).map(asFields)) {
      addDenial(denials, describeAction(denial.tool_name, denial.tool_input, this.context.workspace));
    }
    const { structured_output: structured } = result;
    return { text: isObject(structured) ? JSON.stringify(structured) : asText(result.result), denials };
  }

  usage(): Usage | undefined {
    if (!this.result || !isObject(this.result.usage)) return this.usageSoFar;
    const cost = this.result.total_cost_usd;
    return { ...tokensIn(this.result.usage), costUsd: typeof cost === 'number' ? asCount(cost) : null };
  }

  private readLimit(info: Fields): void {
    const limit = (message: string): Fault => ({
      message,
      cause: 'limit',
      resetsAt: fromEpoch(asCount(info.resetsAt)) || undefined,
    });
    const isPaying = info.isUsingOverage === true;
    if (isPaying && !this.context.allowOverage) this.overage = limit(OVERAGE);
    // Any 429 is reported as rejected. Only a subscription's limit has a kind or an end.
    const isAtLimit = info.status === 'rejected' && Boolean(info.rateLimitType || info.resetsAt);
    this.rejection = isAtLimit && !isPaying ? limit('The usage limit is reached.') : undefined;
  }

  private readMessage(event: Fields): void {
    const message = asFields(event.message);
    const blocks = asList(message.content).map(asFields);
    const error = asText(event.error);
    this.loginRetries = 0;
    this.apiError = error ? { ...ERROR_FIELDS.get(error), message: asText(blocks[0]?.text) || error } : undefined;
    for (const block of blocks.filter(({ type }) => type === 'tool_use')) {
      this.openTools += 1;
      this.context.onActivity(describeAction(block.name, block.input, this.context.workspace));
    }

    // A call that is cut short has no result, and has still spent tokens. Each block of a message repeats its usage.
    if (!isObject(message.usage) || message.id === this.lastMessageId) return;
    this.lastMessageId = message.id;
    const { inputTokens, outputTokens } = tokensIn(message.usage);
    this.usageSoFar = {
      inputTokens: inputTokens + (this.usageSoFar?.inputTokens ?? 0),
      outputTokens: outputTokens + (this.usageSoFar?.outputTokens ?? 0),
      costUsd: null,
    };
  }
}

function tokensIn(usage: Fields): Omit<Usage, 'costUsd'> {
  const cached = asCount(usage.cache_read_input_tokens) + asCount(usage.cache_creation_input_tokens);
  return { inputTokens: asCount(usage.input_tokens) + cached, outputTokens: asCount(usage.output_tokens) };
}
