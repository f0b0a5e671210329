import type { CliName, SpawnedProfile } from '../port.ts';
import type { Cause } from './error-patterns.ts';

export const INSTALL_COMMANDS = {
  claude: 'npm install -g @anthropic-ai/claude-code',
  codex: 'npm install -g @openai/codex',
  gemini: 'npm install -g @google/gemini-cli',
};

const ADVICE: Record<CliName, { login: string; billing: string; sandbox: string }> = {
  claude: {
    login: 'Run `claude auth login`, or set a valid ANTHROPIC_API_KEY. A key in the environment overrides the login.',
    billing: 'Add credit in the Anthropic Console, or unset ANTHROPIC_API_KEY to use your subscription.',
    sandbox: "Install bubblewrap and socat, or turn `sandbox` off in claude's settings.",
  },
  codex: {
    login: 'Run `codex login`, or set a valid CODEX_API_KEY. OPENAI_API_KEY alone is not used.',
    billing:
      'Add credit or raise the spend cap in your OpenAI account, or unset CODEX_API_KEY to use your subscription.',
    sandbox:
      'Allow unprivileged user namespaces until `codex sandbox -- true` succeeds. In a container that is itself the ' +
      'sandbox, give this agent `args: [--sandbox, danger-full-access]` in angry-ralph.yaml.',
  },
  gemini: {
    login: 'Start `gemini` once and sign in, or set a valid GEMINI_API_KEY.',
    billing: "Check the billing of the key's project in Google AI Studio, or start `gemini` and sign in with /auth.",
    sandbox: "Install docker or podman, or unset GEMINI_SANDBOX and `tools.sandbox` in gemini's settings.",
  },
};

export type Trouble = Exclude<Cause, 'limit' | 'passing'> | 'missing';

/** What a person can do about a failure that trying again cannot mend. */
export function remedyFor(trouble: Trouble, profile: SpawnedProfile): string {
  const setting = (key: string) => `\`agents.${profile.name}.${key}\` in angry-ralph.yaml`;
  if (profile.kind === 'command') {
    const program = `\`${profile.command[0]}\``;
    if (trouble === 'missing') return `Install ${program} and make it executable, or correct ${setting('command')}.`;
    if (trouble === 'login') return `Log ${program} in, or give it a valid key through ${setting('env')}.`;
    if (trouble === 'billing') return `Add credit to the account that ${program} uses, or choose another agent.`;
    return `Run ${program} by hand and mend what it reports, or correct ${setting('command')}.`;
  }

  const { cli } = profile;
  const install = `\`${INSTALL_COMMANDS[cli]}\``;
  switch (trouble) {
    case 'missing':
      return `Install it with ${install}, or point ${setting('bin')} at it.`;
    case 'model':
      return `Name a model that your account can use as ${setting('model')}, or remove that key.`;
    case 'trust':
      return `Start \`${cli}\` once in the repository and trust the folder, or update it with ${install}.`;
    case 'setup':
      return `Update it with ${install}, and check its own configuration and ${setting('args')}.`;
    case 'policy':
      return `Remove what overrides the read-only policy (${cli}'s system policies, or ${setting('args')}), or choose other reviewers with --reviewers.`;
    case 'other':
      return `Run \`${cli}\` by hand and mend what it reports, or change ${setting('errors')} if this needs no person.`;
    default:
      return ADVICE[cli][trouble];
  }
}
