import { join } from 'node:path';
import { createSpawnedAgent } from '../../../src/agents/adapters/index.ts';
import { adapterFor, cliNamed } from '../../../src/agents/adapters/registry.ts';
import { runProcess } from '../../../src/system/process.ts';
import { folder } from '../../support/repository.ts';

export const SCHEMA = {
  $schema: 'http://json-schema.org/draft-07/schema#',
  type: 'object',
  properties: { summary: { type: 'string' }, notes: { type: 'array', items: { type: 'string' } } },
  required: ['summary', 'notes'],
  additionalProperties: false,
};

export const cliProfile = (cli, settings = {}) => ({ name: cli, adapter: cliNamed(cli), ...settings });

export const ownProfile = (protocol, [bin, ...args], settings = {}) => ({
  name: 'mine',
  adapter: adapterFor(protocol, bin),
  bin,
  args,
  ...settings,
});

/** Makes one call through the port, and gives the outcome with all that was reported on the way. */
export async function call(profile, { prompt = 'Do the task.\n', schema, prefix = 'call-', ...overrides } = {}) {
  const files = folder({ 'prompt.md': prompt, 'schema.json': schema ? JSON.stringify(schema) : null }, prefix);
  const activity = [];
  const output = [];
  const request = {
    step: 'green',
    agent: profile.name,
    attempt: 1,
    access: 'write',
    workspace: folder(),
    checkout: folder(),
    promptFile: join(files, 'prompt.md'),
    schemaFile: schema && join(files, 'schema.json'),
    exec: runProcess,
    env: process.env,
    idleMs: 100_000,
    deadlineMs: 300_000,
    commandMs: 200_000,
    signal: new AbortController().signal,
    onActivity: (text) => activity.push(text),
    onOutput: (line) => output.push(line),
    ...overrides,
  };
  return { outcome: await createSpawnedAgent(profile).call(request), request, activity, output };
}
