import { loginPaths } from '../../../src/agents/adapters/registry.ts';
import { Sandbox } from '../../../src/workspace/sandbox/index.ts';
import { call as plainCall } from '../../agents/adapters/call.ts';
import { folder } from '../../support/repository.ts';

const sandbox = await Sandbox.open({ mode: 'required', write: [], logins: loginPaths });

/** One call through the port, in the sandbox that a run gives it. */
export function call(profile, { workspace = folder(), read = [], ...options } = {}) {
  const exec = (spec, grant) => sandbox.run(spec, { write: [workspace, spec.env.TMPDIR], read }, grant);
  return plainCall(profile, { exec, workspace, ...options });
}
