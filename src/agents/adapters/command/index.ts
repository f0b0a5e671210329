import { OutputSample } from '../../../system/output.ts';
import { describeExit } from '../../../system/process.ts';
import { type AgentRequest, MAX_REPLY_BYTES, type Outcome } from '../../port.ts';
import { shortLine } from '../actions.ts';
import type { Adapter, SpawnedProfile } from '../adapter.ts';
import { classifyOutput } from '../classify.ts';
import { outcomeOfInterruption, replyTooLong, runAgent } from '../spawn.ts';

/** Any program: the prompt is its stdin, and its stdout is the reply. */
export const commandAdapter: Adapter = { name: 'command', call: callCommand };

async function callCommand(profile: SpawnedProfile, request: AgentRequest): Promise<Outcome> {
  const reply: Buffer[] = [];
  const stdout = new OutputSample();
  let replyBytes = 0;
  const isTooLong = () => replyBytes > MAX_REPLY_BYTES;
  const result = await runAgent(profile, request, {
    args: (profile.args ?? []).map((argument) => fillPlaceholders(argument, request)),
    stdinFile: request.promptFile,
    linger: { after: isTooLong, graceMs: 0 },
    onStdout(chunk) {
      replyBytes += chunk.length;
      if (isTooLong()) return;
      reply.push(chunk);
      stdout.add(chunk);
    },
    onStderr(chunk) {
      const lines = chunk
        .subarray(-1000)
        .toString()
        .trimEnd()
        .split(/[\r\n]/);
      const progress = shortLine(lines.at(-1) ?? '');
      if (progress) request.onActivity(progress);
    },
  });

  if (isTooLong()) return replyTooLong(profile);
  const interruption = outcomeOfInterruption(profile, request, result);
  if (interruption) return interruption;
  if (result.exitCode === 0) return { kind: 'reply', text: Buffer.concat(reply).toString() };
  return classifyOutput(`${profile.name} ${describeExit(result)}`, [result.stderr, `${stdout}`], profile, request.env);
}

function fillPlaceholders(argument: string, { promptFile, schemaFile = '' }: AgentRequest): string {
  return argument.replace(/\{(prompt|schema)_file\}/g, (_, name) => (name === 'prompt' ? promptFile : schemaFile));
}
