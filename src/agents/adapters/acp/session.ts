import { readFileSync } from 'node:fs';
import {
  client,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type Stream,
} from '@agentclientprotocol/sdk';
import type { AgentRequest } from '../../port.ts';
import type { Fault } from '../classify.ts';
import type { Conclusion } from '../cli.ts';
import { asFields, asText } from '../fields.ts';
import type { Turn } from './turn.ts';

const AUTH_REQUIRED = -32000;
const READ_ONLY_KINDS = ['read', 'search', 'think'];
const MAX_REMINDERS = 2;
const REMINDER =
  'That was refused: this step may only read. Go on without it, and give the reply that the task asks for.';

/** Runs one ACP session and never rejects. Returns undefined if the connection closed before the turn ended. */
export async function converse(
  stream: Stream,
  turn: Turn,
  request: AgentRequest,
  model: string | undefined,
): Promise<Conclusion | undefined> {
  const app = client({ name: 'angry-ralph' }).onRequest('session/request_permission', ({ params }) =>
    decide(params, turn, request),
  );
  try {
    return await app.connectWith(stream, async (agent): Promise<Conclusion> => {
      const { protocolVersion } = await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
      if (protocolVersion !== PROTOCOL_VERSION) {
        const message = `It speaks version ${protocolVersion} of the Agent Client Protocol, and ${PROTOCOL_VERSION} is needed.`;
        return { fault: { message, cause: 'setup' } };
      }
      const session = await agent.request('session/new', { cwd: request.workspace, mcpServers: [] });
      const { sessionId } = session;
      if (model) {
        const configId = modelOption(session);
        if (!configId) return { fault: { message: `It offers no way to choose the model ${model}.`, cause: 'model' } };
        const refusal = await agent
          .request('session/set_config_option', { sessionId, configId, value: model })
          .then(() => undefined, faultOf);
        if (refusal) return { fault: { ...refusal, cause: 'model' } };
      }

      const cancel = () => agent.notify('session/cancel', { sessionId }).catch(() => undefined);
      request.signal.throwIfAborted();
      request.signal.addEventListener('abort', cancel);
      try {
        // A leading slash would be run as a command.
        let text = readFileSync(request.promptFile, 'utf8').replace(/^(?=\s*\/)/, 'Your task:\n');
        for (let reminders = 0; ; reminders++) {
          const response = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
          const ending = turn.conclude(asFields(response));
          // Some agents end their turn at the first refusal.
          const gaveUp = 'text' in ending && ending.text.trim() === '' && ending.denials.length > 0;
          if (!gaveUp || reminders === MAX_REMINDERS || request.signal.aborted) return ending;
          text = REMINDER;
        }
      } finally {
        request.signal.removeEventListener('abort', cancel);
      }
    });
  } catch (error) {
    const fault = faultOf(error);
    return fault && { fault };
  }
}

/** Answers a permission request for this call only, because an agent saves an "always" in the user's settings. */
function decide(
  { toolCall, options }: RequestPermissionRequest,
  turn: Turn,
  { access }: AgentRequest,
): RequestPermissionResponse {
  const { kind, action } = turn.noteTool(asFields(toolCall));
  const isAllowed = access === 'write' || READ_ONLY_KINDS.includes(kind);
  const option = options.find((each) => each.kind === (isAllowed ? 'allow_once' : 'reject_once'));
  if (!isAllowed || !option) turn.noteDenial(toolCall.toolCallId, action);
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

function modelOption({ configOptions }: NewSessionResponse): string | undefined {
  return configOptions?.find(({ category, id }) => category === 'model' || id === 'model')?.id;
}

function faultOf(error: unknown): Fault | undefined {
  if (!(error instanceof RequestError)) return undefined;
  const { code, message, data } = error;
  const details = asText(data) || asText(asFields(data).details) || asText(asFields(data).message);
  // Some agents pass on the HTTP status as the code.
  const text = [code >= 400 && code < 600 ? `HTTP ${code}` : '', message, details].filter(Boolean).join(': ');
  if (code === AUTH_REQUIRED) return { message: text, likelyCause: 'login' };
  // opencode gives no status, and only passes on what it does not retry: a provider's refusal.
  return { message: text, likelyCause: asFields(data).errorName === 'APIError' ? 'account' : undefined };
}
