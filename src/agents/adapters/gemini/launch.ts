import { randomUUID } from 'node:crypto';
import { rmSync, symlinkSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { writeAtomically } from '../../../system/files.ts';
import type { AgentRequest } from '../../port.ts';
import type { SpawnedProfile } from '../adapter.ts';
import type { Launch } from '../cli.ts';
import { promptArgument } from '../prompt-argument.ts';
import { policyFor } from './policy.ts';
import { isTrusted } from './trust.ts';

/**
 * A read stops at 64 KiB. Worse, all but the latest 50,000 tokens of tool output are soon hidden from the model, which
 * would lose the start of a long prompt. What is attached stays in view, as far as the context window goes.
 */
const READ_LIMITS = { partBytes: 60_000, attachBytes: 2_000_000 };

const BUILD_FILES_HINT =
  'Your file tools refuse build files (package.json, lock files, Makefile, pyproject.toml, go.mod, Cargo.toml, ' +
  'Dockerfile and the like) and ignored files. Read and write those with shell commands.';

export function launchGemini(profile: SpawnedProfile, { access, promptFile, checkout, env }: AgentRequest): Launch {
  const { folder, cleanUp } = withPlainPath(dirname(promptFile));
  // Written for each call, because gemini runs on unconfined when the file is missing.
  const policy = join(folder, 'gemini-policy.toml');
  writeAtomically(policy, policyFor(access), { mode: 0o600, durable: false });
  const task = promptArgument(join(folder, basename(promptFile)), READ_LIMITS);
  return {
    args: [
      ...['-p', access === 'write' ? `${task}\n${BUILD_FILES_HINT}` : task],
      ...['--output-format', 'stream-json', '--skip-trust'],
      ...['--approval-mode', access === 'write' ? 'yolo' : 'default'],
      // `--admin-policy` is ignored on a machine that has system policies, and `--policy` then still applies.
      ...['--admin-policy', policy, '--policy', policy],
      ...['--allowed-mcp-server-names', 'none', '--extensions', 'none', '--include-directories', folder],
      ...(profile.model ? ['--model', profile.model] : []),
      ...(profile.args ?? []),
    ],
    env: {
      // One process in place of two, and half the time to start.
      GEMINI_CLI_NO_RELAUNCH: 'true',
      // Trust loads the project's settings and hooks, so it is set only if the user trusts the checkout.
      GEMINI_CLI_TRUST_WORKSPACE: isTrusted(checkout, { ...env, ...profile.env }) ? 'true' : undefined,
    },
    stdoutFile: join(folder, `stdout-${randomUUID()}`),
    cleanUp,
  };
}

/** gemini splits path options at commas, and an attached path at spaces, so an unusual path is replaced by a symlink. */
function withPlainPath(folder: string): { folder: string; cleanUp?: () => void } {
  if (/^[\w./-]+$/.test(folder)) return { folder };
  const link = `/tmp/angry-ralph-${randomUUID()}`;
  symlinkSync(folder, link);
  return { folder: link, cleanUp: () => rmSync(link, { force: true }) };
}
