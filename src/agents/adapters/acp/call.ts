import { PassThrough, Readable, Writable } from 'node:stream';
import { ndJsonStream } from '@agentclientprotocol/sdk';
import { isObject, parseJson } from '../../../system/files.ts';
import type { AgentRequest, Outcome } from '../../port.ts';
import type { SpawnedProfile } from '../adapter.ts';
import { outcomeOfCall } from '../call-cli.ts';
import { classifyFault } from '../classify.ts';
import type { Conclusion } from '../cli.ts';
import { asFields } from '../fields.ts';
import { runAgent } from '../spawn.ts';
import type { Preset } from './preset.ts';
import { converse } from './session.ts';
import { Turn } from './turn.ts';

/** How long the agent gets to save its state after stdin closes, or to stop its commands after a cancel. */
const GRACE_MS = 1500;
/** Some agents retry forever. The caller has its own retry policy for transient errors. */
const MAX_RETRIES = 4;

/** One process, one session and one prompt. */
export async function callAcp(preset: Preset, profile: SpawnedProfile, request: AgentRequest): Promise<Outcome> {
  request.signal.throwIfAborted();
  const launch = preset.launch(profile, request);
  const toAgent = new PassThrough();
  const fromAgent = new PassThrough();
  const turn = new Turn(preset, request);
  let conclusion: Conclusion | undefined;
  let strayText = '';
  let retries: string[] = [];

  const onLine = (line: string) => {
    const message = parseJson(line);
    // Updates bypass the SDK, so that they stay in order and an unknown shape is not an error.
    if (isObject(message) && message.method === 'session/update') {
      if (turn.read(asFields(asFields(message.params).update))) retries = [];
      return;
    }
    request.onOutput(line);
    if (isObject(message) && message.jsonrpc) fromAgent.write(`${line}\n`);
    else strayText = line;
  };
  const onErrorLine = (line: string) => {
    const message = preset.retry?.exec(line)?.[1];
    if (!message) return;
    const { kind } = classifyFault({ message }, profile, request.env);
    const isPermanent = kind === 'limit' || kind === 'needs-person';
    retries.push(message);
    if (retries.length > MAX_RETRIES || isPermanent) conclusion ??= { fault: { message, likelyCause: 'passing' } };
  };

  const stream = ndJsonStream(Writable.toWeb(toAgent), Readable.toWeb(fromAgent) as ReadableStream<Uint8Array>);
  const model = preset.namesModel ? undefined : profile.model;
  const conversation = converse(stream, turn, request, model).then((ending) => {
    if (ending && 'fault' in ending && preset.limit?.test(ending.fault.message)) ending.fault.cause = 'limit';
    conclusion ??= ending;
    toAgent.end();
  });
  // The session sends `session/cancel` first, so that the agent can end what it has started.
  const stop = new AbortController();
  const stopSoon = () => setTimeout(() => stop.abort(request.signal.reason), GRACE_MS).unref();
  request.signal.addEventListener('abort', stopSoon);
  const result = await runAgent(
    profile,
    { ...request, signal: stop.signal },
    {
      ...launch,
      stdin: toAgent,
      linger: { after: () => conclusion !== undefined, graceMs: GRACE_MS },
      isRunningTool: () => turn.isRunningTool(),
      isReadOnly: request.access === 'read',
      onLine,
      onErrorLine,
    },
  ).finally(() => {
    request.signal.removeEventListener('abort', stopSoon);
    fromAgent.end();
    turn.flush();
  });
  await conversation;
  request.signal.throwIfAborted();

  // An agent that waits out a long Retry-After is silent until a deadline ends it.
  const lastRetry = retries.at(-1);
  if (lastRetry) conclusion ??= { fault: { message: lastRetry, likelyCause: 'passing' } };
  const outcome = outcomeOfCall(conclusion, result, strayText, profile, request);
  return turn.usage ? { ...outcome, usage: turn.usage } : outcome;
}
