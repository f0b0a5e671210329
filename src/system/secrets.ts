import { existsSync } from 'node:fs';

const KEY_LIKE_NAME = /(^|_)(KEY|PAT|PASS)(_|$)|(APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)(_|$)/i;
const SETTING_NAME = /^GIT_CONFIG_|_(URL|URI|ENDPOINT|HOST|TYPE|NAME|FILE|PATH|DIR)$/i;
const KEY_LIKE_VALUE = /^(sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AIza|AKIA|npm_)[\w-]{16,}$/;
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/:@\s]*:([^/@\s]+)@/i;
const MIN_SECRET_LENGTH = 8;

const AGENT_CREDENTIALS = [
  'ANTHROPIC_API_KEY',
  'ANTHROPIC_AUTH_TOKEN',
  'ANTHROPIC_FOUNDRY_API_KEY',
  'AWS_BEARER_TOKEN_BEDROCK',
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
    .flatMap(([name, value = '']) => secretsIn(name, value).map((secret) => ({ name, value: secret })))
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

function secretsIn(name: string, value: string): string[] {
  const isKey = (KEY_LIKE_NAME.test(name) && !SETTING_NAME.test(name)) || KEY_LIKE_VALUE.test(value);
  // Transcripts are masked line by line, and a private key has many.
  const whole = isKey ? [value, ...value.split(/\r?\n/).filter((line) => !line.startsWith('-----'))] : [];
  const found = new Set([...whole, URL_PASSWORD.exec(value)?.[1] ?? '']);
  return [...found].filter((secret) => secret.length >= MIN_SECRET_LENGTH && !isSetting(secret));
}

// A path, a number or a plain word under such a name is a setting, and masking it would garble ordinary text.
function isSetting(value: string): boolean {
  return /^(\d+|[a-z]{1,11})$/.test(value) || (value.startsWith('/') && (value.includes('.') || existsSync(value)));
}
