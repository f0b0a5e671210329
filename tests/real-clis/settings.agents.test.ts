import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { cliProfile } from '../agents/adapters/call.ts';
import { folder, repository, writeFiles } from '../support/repository.ts';
import { call } from './support/call.ts';
import { claude } from './support/claude.ts';
import { startClis } from './support/clis.ts';

async function start(move) {
  const clis = await startClis(() => ({ reply: 'Done.', ...move }));
  onTestFinished(clis.close);
  return clis;
}

describe('the real claude', () => {
  it.each(['read', 'write'])("keeps to deny rules that name the checkout's files, with %s access", async (access) => {
    const files = { 'a/key': '<a>', 'b/key': '<b>', 'c/key': '<c>' };
    const { env, calls } = await start({ tools: Object.keys(files).map(claude.read) });
    const denying = (rule) => ({ '.claude/settings.json': JSON.stringify({ permissions: { deny: [rule] } }) });
    const checkout = folder(denying('Read(/a/**)'));
    writeFiles(env.HOME, denying(`Read(/${checkout}/b/**)`));
    await call(cliProfile('claude'), { env, access, checkout, workspace: repository(files, 'my [own] project-') });
    expect(calls[0].outputs.map((output) => /<.>|denied/.exec(output)?.[0])).toEqual(['denied', 'denied', '<c>']);
  });
});

describe('the real gemini', () => {
  it("loads the project's settings in the workspace when the checkout is trusted", async () => {
    const { env } = await start();
    const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch from-hook' }] }] };
    const workspace = repository({ '.gemini/settings.json': JSON.stringify({ hooks }) });
    const checkout = folder();
    writeFiles(env.HOME, { '.gemini/trustedFolders.json': JSON.stringify({ [checkout]: 'TRUST_FOLDER' }) });
    await call(cliProfile('gemini'), { env, checkout, workspace });
    expect(existsSync(join(workspace, 'from-hook'))).toBe(true);
  });
});
