const KEY_LIKE_NAME = /(^|_)(KEY|APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|CREDENTIALS?)(_|$)/i;
const MIN_SECRET_LENGTH = 8;

const AGENT_CREDENTIALS = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  'CODEX_API_KEY',
  'OPENAI_API_KEY',
  'GEMINI_API_KEY',
  'GOOGLE_API_KEY',
];

export type Mask = (text: string) => string;

/** Replaces the values of key-like variables, also where JSON has escaped them. */
export function createMask(...environments: NodeJS.ProcessEnv[]): Mask {
  const secrets = environments
    .flatMap((environment) => Object.entries(environment))
    .flatMap(([name, value = '']) => (isSecret(name, value) ? [{ name, value }] : []))
    .flatMap(({ name, value }) =>
      [...new Set([value, JSON.stringify(value).slice(1, -1)])].map((form) => ({ name, form })),
    )
    .sort((a, b) => b.form.length - a.form.length);
  return (text) => secrets.reduce((masked, { name, form }) => masked.replaceAll(form, `[masked ${name}]`), text);
}

/** The environment for commands that run an agent's code: tests, checks, setup and hooks. */
export function withoutAgentCredentials(environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  return Object.fromEntries(Object.entries(environment).filter(([name]) => !AGENT_CREDENTIALS.includes(name)));
}

// A path, a number or a plain word under such a name is a setting, and masking it would garble ordinary text.
function isSecret(name: string, value: string): boolean {
  if (!KEY_LIKE_NAME.test(name) || name.startsWith('GIT_CONFIG_') || value.length < MIN_SECRET_LENGTH) return false;
  return !/^(\/.*|\d+|[a-z]{1,11})$/.test(value);
}
