import { dirname } from 'node:path';
import { isObject, parseJson } from '../../system/files.ts';
import { describeExit, type ProcessResult } from '../../system/process.ts';
import { type AgentRequest, MAX_REPLY_BYTES, type Outcome } from '../port.ts';
import type { SpawnedProfile } from './adapter.ts';
import { classifyFault, classifyOutput, withoutNoise } from './classify.ts';
import type { Cli, Conclusion } from './cli.ts';
import { outcomeOfInterruption, replyTooLong, runAgent } from './spawn.ts';

const LINGER_GRACE_MS = 3000;
const MAX_STRAY_LENGTH = 4000;
const SCHEMA_REFUSED = /invalid_json_schema|Invalid schema for response_format|--json-schema is not a valid/;

export async function callCli(cli: Cli, profile: SpawnedProfile, request: AgentRequest): Promise<Outcome> {
  const outcome = await runCli(cli, profile, request, request.schemaFile);
  // A provider may take a narrower kind of schema than ours. The caller checks the reply's shape anyway.
  const schemaWasRefused = request.schemaFile && outcome.kind === 'failed' && SCHEMA_REFUSED.test(outcome.message);
  return schemaWasRefused ? runCli(cli, profile, request, undefined) : outcome;
}

async function runCli(
  cli: Cli,
  profile: SpawnedProfile,
  request: AgentRequest,
  schemaFile: string | undefined,
): Promise<Outcome> {
  const onActivity = (text: string) => request.onActivity(text.replaceAll(`${dirname(request.promptFile)}/`, ''));
  const reader = cli.createReader({ ...request, onActivity, allowOverage: profile.allowOverage });
  const { cleanUp, ...launch } = cli.launch(profile, { ...request, schemaFile });
  let strayText = '';
  const onLine = (line: string) => {
    const event = line.startsWith('{') ? parseJson(line) : undefined;
    // Word-by-word events only show that the model is alive. The whole message follows them.
    if (isObject(event) && event.type === 'stream_event') return;
    request.onOutput(line);
    if (isObject(event)) reader.read(event);
    else if (!line.startsWith('{')) strayText = `${strayText}\n${line}`.slice(-MAX_STRAY_LENGTH);
  };
  const linger = {
    after: () => reader.isOver(),
    get graceMs() {
      return reader.mustStop?.() ? 0 : LINGER_GRACE_MS;
    },
  };
  const result = await runAgent(profile, request, {
    ...launch,
    linger,
    onLine,
    isRunningTool: () => reader.isRunningTool(),
  }).finally(cleanUp);

  const conclusion = reader.conclude(result.exitCode);
  const outcome = outcomeOfCall(conclusion, result, strayText, profile, request);
  const usage = reader.usage();
  return usage ? { ...outcome, usage } : outcome;
}

/** The agent's own report comes first. Without one, the way in which its process ended decides. */
export function outcomeOfCall(
  conclusion: Conclusion | undefined,
  result: ProcessResult,
  strayText: string,
  profile: SpawnedProfile,
  request: AgentRequest,
): Outcome {
  if (conclusion) return outcomeOfConclusion(conclusion, result, profile, request);
  return outcomeOfInterruption(profile, request, result) ?? outcomeOfExit(result, strayText, profile, request);
}

function outcomeOfConclusion(
  conclusion: Conclusion,
  result: ProcessResult,
  profile: SpawnedProfile,
  { env }: AgentRequest,
): Outcome {
  if ('fault' in conclusion) {
    const message = conclusion.fault.message || withoutNoise(result.stderr);
    return classifyFault({ ...conclusion.fault, message }, profile, env);
  }
  const { text, denials } = conclusion;
  if (Buffer.byteLength(text) > MAX_REPLY_BYTES) return replyTooLong(profile);
  if (text.trim() === '') {
    const refused = denials.length > 0 ? ` It was refused: ${denials.join('; ')}` : '';
    return { kind: 'failed', message: `${profile.name} ended without a reply.${refused}` };
  }
  return denials.length > 0 ? { kind: 'reply', text, denials } : { kind: 'reply', text };
}

function outcomeOfExit(
  result: ProcessResult,
  strayText: string,
  profile: SpawnedProfile,
  { env }: AgentRequest,
): Outcome {
  // After a clean exit, plain text on stdout may be a model's own words.
  const outputs = result.exitCode === 0 ? [result.stderr] : [result.stderr, strayText];
  return classifyOutput(`${profile.name} ${describeExit(result)} and gave no result`, outputs, profile, env);
}
