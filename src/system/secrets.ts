import { existsSync } from 'node:fs';
import { escapeRegExp } from './text.ts';

const KEY_LIKE_NAME = /(^|_)(KEY|PAT|PASS)(_|$)|(APIKEY|TOKEN|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?)(_|$)/i;
const SETTING_NAME = /^GIT_CONFIG_|_(URL|URI|ENDPOINT|HOST|TYPE|NAME|FILE|PATH|DIR)$/i;
export const KEY_LIKE_VALUE = /^(sk-|gh[pousr]_|github_pat_|glpat-|xox[abp]-|AIza|AKIA|npm_)[\w-]{16,}$/;
const URL_PASSWORD = /^[a-z][\w+.-]*:\/\/[^/:@\s]*:([^/@\s]+)@/i;
const MIN_SECRET_LENGTH = 8;

export type Mask = (text: string) => string;

export interface Secret {
  name: string;
  value: string;
  /** The ignored file that holds it, unless it comes from the environment. */
  file?: string;
}

/** Replaces the values of key-like variables and the given secrets, also where JSON or a URL has escaped them. */
export function createMask(environments: NodeJS.ProcessEnv[], fromFiles: readonly Secret[] = []): Mask {
  const secrets = environments
    .flatMap((environment) => Object.entries(environment))
    .flatMap(([name, value = '']) => secretsIn(name, value).map((secret) => ({ name, value: secret })));
  const masks = new Map(
    [...secrets, ...fromFiles].flatMap(({ name, value }) =>
      formsOf(value).map((form) => [form, maskOf(name)] as const),
    ),
  );
  if (masks.size === 0) return (text) => text;
  const forms = [...masks.keys()].sort((a, b) => b.length - a.length);
  const pattern = new RegExp(forms.map(escapeRegExp).join('|'), 'g');
  return (text) => text.replace(pattern, (form) => masks.get(form) ?? form);
}

function maskOf(name: string): string {
  return `[masked ${name}]`;
}

/** Masks only the strings in `data`, so that keys and numbers stay intact. */
export function maskData<T>(data: T, mask: Mask): T {
  return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === 'string' ? mask(value) : value)));
}

// The ways in which a secret may be spelled. Latin-1 is included because a recording's patch is read as that.
function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  return [value, JSON.stringify(value).slice(1, -1), encodeURIComponent(bytes.toString()), bytes.toString('latin1')];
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
