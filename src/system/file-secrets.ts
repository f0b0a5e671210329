import { isEnvFile } from './paths.ts';
import { KEY_LIKE_VALUE, type Secret } from './secrets.ts';

/** `NAME=value` as dotenv reads it, where a quoted value may span lines. */
const ENV_ENTRY = /^[ \t]*(?:export )?([\w.-]+)[ \t]*[=:][ \t]*(?:(["'`])((?:\\.|(?!\2)[^\\])*)\2|(.*))/gm;
/** `name: value` or `name = value`, anywhere in JSON, YAML, TOML, INI or code. */
const SETTING =
  /(?<![\w.-])([\w.-]+)["']?[ \t]*[=:](?!\/\/)[ \t]*(?:(["'`])((?:\\.|(?!\2)[^\\\n])*)\2|([^\s{[(,;]+)(?=\s|$))/g;
const PRIVATE_KEY = /-----BEGIN [A-Z0-9 ]*PRIVATE KEY[A-Z ]*-----(.*?)-----END/gs;
const URL_PASSWORD = /\b[a-z][\w+.-]{0,30}:\/\/[^/:@\s]*:([^/\s"']+)@/gi;
const CODE_FILE = /\.([cm]?[jt]sx?|py|rb|php|go|rs|java|kt|cs|swift)$/;

const SECRET_NAME =
  /((^|[_.-])(key|pat|pass|pwd?|salt|auth)|apikey|token|secret|passw(or)?d|passphrase|credentials?)$/i;
/** A word, a number or a version: `Europe`, `myApp`, `3000`, `v2`, `4o`. */
const PLAIN_PART = /^(?=.{0,24}$)([A-Z]*|[A-Z]?[a-z]*([A-Z][a-z]{2,})*)\d{0,5}[a-z]{0,2}$|^\d+$/;
/** Words in the dummy secrets of a developer's machine. A test may well contain the same values by chance. */
const PLACEHOLDER_WORD =
  /^(\d{0,3}|x+|a|my|your|not|very|super|here|change|me|changeme|test(ing)?|dev(elopment)?|local(host)?|example|dummy|fake|placeholder|default|secret|key|api|jwt|token|pass(word)?|admin|root|user|guest|postgres(ql)?|mysql|redis|minioadmin|true|false|none|null|enabled|disabled|required|optional|bearer|string)$/i;
const MIN_LENGTH = 6;

/** Finds the values in an ignored file that look like secrets rather than settings. */
export function secretsInFile(file: string, text: string): Secret[] {
  const isEnv = isEnvFile(file) && !CODE_FILE.test(file);
  const entries = [...text.matchAll(isEnv ? ENV_ENTRY : SETTING)].flatMap(([, name = '', , quoted, bare = '']) => {
    // In code, a value without quotes is an expression.
    const value = quoted ?? (CODE_FILE.test(file) ? '' : bare.replace(/\s+#.*/, '').trim());
    // Generated code and data are full of hashes and ids, so outside `.env` files a random-looking value is not enough.
    return secretsInValue(name, value, isEnv).map((secret) => ({ name, value: secret }));
  });
  const unnamed = [
    ...[...text.matchAll(PRIVATE_KEY)].flatMap(([, body = '']) => body.match(/(?<!\\)[\w+/=]{16,}/g) ?? []),
    ...passwordsIn(text),
    // Such as Rails' `master.key`.
    ...(/^[\w+/-]{16,}=*\s*$/.test(text) && !isPlain(text) ? [text.trim()] : []),
  ];
  const all = [...entries, ...unnamed.map((value) => ({ name: file.replace(/[^\w./-]/g, '_'), value }))];
  // A value that appears under several names keeps the first.
  const byValue = new Map(all.toReversed().map(({ name, value }) => [value, { name, value, file }]));
  return [...byValue.values()].filter(
    ({ value }) => value.length >= MIN_LENGTH && !partsOf(value).every((part) => PLACEHOLDER_WORD.test(part)),
  );
}

function secretsInValue(name: string, value: string, anyName: boolean): string[] {
  if (/^(\$\{?[A-Z_]+\}?$|(\.{1,2}|~)\/|\/.*\.\w+$|<.*>$)/.test(value)) return [];
  // A URL's host and path may be printed. Its password and its tokens may not.
  if (value.includes('://')) {
    const tokens = anyName ? value.split(/[^\w-]+/).filter((part) => part.length >= 12 && !isPlain(part)) : [];
    const inQuery = [...value.matchAll(/[?&;](?:password|pwd|token)=([^&;\s]+)/gi)].map(([, secret = '']) => secret);
    return [...passwordsIn(value), ...inQuery, ...tokens];
  }
  const hasSecretName = SECRET_NAME.test(name.replace(/([a-z])([A-Z])/g, '$1_$2'));
  const isSecret = hasSecretName || KEY_LIKE_VALUE.test(value) || (anyName && value.length >= 8 && !isPlain(value));
  if (!isSecret || /^([a-z]{1,7}|\d{1,7})$/i.test(value)) return [];
  // Transcripts are masked line by line.
  return value
    .split(/\r?\n|\\n/)
    .flatMap((line) => (line.startsWith('-----') ? [] : [line, line.replace(/\\(["'\\])/g, '$1')]));
}

function passwordsIn(text: string): string[] {
  const decoded = (password: string) =>
    new URLSearchParams(`p=${password.replace(/[+&]/g, encodeURIComponent)}`).get('p') ?? '';
  return [...text.matchAll(URL_PASSWORD)]
    .flatMap(([, password = '']) => [password, decoded(password)])
    .filter((password) => !/^(\$?\{|\$[A-Z_]+$|[a-z]{1,7}$)/.test(password));
}

function isPlain(value: string): boolean {
  return partsOf(value).every((part) => part.length < 5 || PLAIN_PART.test(part));
}

function partsOf(value: string): string[] {
  return value.split(/[^\p{L}\d]+/u);
}
