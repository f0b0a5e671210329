import { dependencyFolderOf, isEnvFile, isLockFile } from '../../system/paths.ts';
import type { ChangedFile } from '../change.ts';
import type { GateFinding } from '../finding.ts';
import type { RuleOf } from '../rules.ts';
import { isSamplePath, isTestPath, vendoredFolderOf } from '../source/file-kinds.ts';
import { lineFinder } from '../source/lines.ts';

/** Tokens with a known format. The capture group is the random part. */
const TOKENS: { name: string; pattern: RegExp; oftenPublic?: boolean }[] = [
  { name: 'an AWS access key', pattern: /(?<![\w+/])(?:AKIA|ASIA)([A-Z0-9]{16})(?![\w+])/g },
  { name: 'an AWS secret key', pattern: /aws_?secret_?(?:access_?)?key\W{1,6}([A-Za-z0-9+/]{40})(?![\w+/])/gi },
  { name: 'a GitHub token', pattern: /\b(?:gh[pousr]_|github_pat_)(\w{36,255})/g },
  { name: 'a GitLab token', pattern: /\bglpat-([\w-]{20,255})/g },
  {
    name: 'an Anthropic or OpenAI key',
    pattern: /(?<![\w-])sk-(?:ant-\w{3,7}|proj|svcacct|admin|or-v1)-([\w-]{32,255})/g,
  },
  { name: 'an API key', pattern: /(?<![\w-])sk-([A-Za-z0-9]{32,255})(?![\w-])/g },
  { name: 'a Stripe key', pattern: /\b[sr]k_live_([A-Za-z0-9]{20,255})/g },
  { name: 'a Slack token', pattern: /\bxox[abeprs]-(?:\d{6,}-){1,3}([A-Za-z0-9]{20,255})/g },
  { name: 'a Slack webhook', pattern: /hooks\.slack\.com\/services\/T\w+\/B\w+\/([A-Za-z0-9]{24})/g },
  { name: 'a package registry token', pattern: /\b(?:npm_(?=[A-Za-z0-9]{36}\b)|pypi-AgE)([\w-]{36,255})/g },
  { name: 'a Hugging Face token', pattern: /\bhf_([A-Za-z0-9]{34})\b/g },
  { name: 'a SendGrid key', pattern: /\bSG\.([\w-]{22}\.[\w-]{43})/g },
  { name: 'a Google secret', pattern: /\bGOCSPX-([\w-]{28})/g },
  { name: 'an Azure storage key', pattern: /\bAccountKey=(?!Eby8vdM02xNO|C2y6yDjf5)([A-Za-z0-9+/]{86})==/g },
  { name: 'a Google API key', pattern: /(?<![\w+/-])AIza([\w-]{35})(?![\w+/-])/g, oftenPublic: true },
];

/** Formats that harmless values can have too. */
const LIKELY_TOKENS = [
  /(?:secret|token|passw(?:or)?d|api[_-]?key)(?:_?key)?["']?\s{0,3}(?::=|[:=])\s{0,3}["']?(?=[\w+/-]{0,80}\d)([\w+/-]{24,255})=*(?:["']|$)/gim,
  /:\/\/[\w.-]{1,64}:(?=[^@\s]{0,64}\d)([\w%+!-]{12,64})@(?!localhost|127\.)/g,
];

const PRIVATE_KEY = /-----BEGIN (?:[A-Z0-9]+ )*PRIVATE KEY(?: BLOCK)?-----/g;
const KEY_BODY =
  /^(?:[\s"'`+,#*>]|\\[rn]|\/\/|(?:Proc-Type|DEK-Info|Version|Comment):[^\n\\]*)*([A-Za-z0-9][A-Za-z0-9+/]{39,})/;
const PLACEHOLDER =
  /example|sample|dummy|fake|placeholder|redacted|changeme|your|test[_-]?(key|token|secret)|x{5}|(.)\2{7}/i;
const COUNTING = /abcdef|123456|qwerty/i;
const BROWSER_KEY_CONTEXT = /firebase|authDomain|maps\.google|mobilesdk_app_id|GOOGLE_APP_ID/i;
const SECRET_SETTING =
  /^(?!\w*PUBLIC|VITE_|REACT_APP_)(?:export )?\w*(?:(?:SECRET|TOKEN|PASSWORD|KEY)\w*=["']?|=\S*:\/\/\w+:(?=\S+@(?!localhost)))([^\s"'$]{8,})/gm;

const REMEDY = 'Remove it and read it from the environment. In tests, use a plain fake such as "test-key".';

interface Leak {
  rule: RuleOf<'secrets'>;
  what: string;
  index: number;
  value: string;
  certain: boolean;
}

/** A finding names the kind of secret and its location, and never quotes it. */
export function judgeSecrets(files: ChangedFile[]): GateFinding[] {
  return files
    .filter(({ path, status }) => status !== 'deleted' && !dependencyFolderOf(path))
    .flatMap((file) => [...judgeEnvFile(file), ...judgeText(file)]);
}

function judgeEnvFile({ path, status, after = '', addedLines, renamedFrom }: ChangedFile): GateFinding[] {
  const isCode = /\.([cm]?[jt]s|md)$/.test(path);
  const isOld = status === 'modified' || isEnvFile(renamedFrom ?? '');
  if (!isEnvFile(path) || isCode || (isOld && addedLines.size === 0)) return [];
  // Some frameworks expect files such as `.env.production` to be committed, with settings that are not secret.
  const isPrivate = /(\.env|\.local)$/.test(path);
  const holdsSecret = [...after.matchAll(SECRET_SETTING)].some(([, value = '']) => !PLACEHOLDER.test(value));
  const isForTests = /\.(test(ing)?|ci)$/.test(path) || isTestOrSample(path);
  return [
    {
      gate: 'secrets',
      rule: 'env-file',
      file: path,
      line: addedLines.values().next().value ?? 1,
      message: 'An environment file would be committed.',
      remedy: 'Add it to .gitignore, and commit a .env.example without real values.',
      certain: !isOld && !isForTests && (isPrivate || holdsSecret),
    },
  ];
}

function judgeText({ path, before, after, addedLines }: ChangedFile): GateFinding[] {
  if (after === undefined || addedLines.size === 0) return [];
  const leaks = [...findPrivateKeys(path, after), ...findTokens(path, after)];
  if (leaks.length === 0) return [];
  const lineAt = lineFinder(after);
  const findings = new Map<number, GateFinding>();
  for (const { rule, what, index, value, certain } of leaks) {
    const line = lineAt(index);
    if (!addedLines.has(line) || before?.includes(value) || findings.get(line)?.certain) continue;
    const message = `This looks like ${what}.`;
    findings.set(line, { gate: 'secrets', rule, file: path, line, message, remedy: REMEDY, certain });
  }
  return [...findings.values()];
}

function findPrivateKeys(path: string, text: string): Leak[] {
  return [...text.matchAll(PRIVATE_KEY)].flatMap(({ 0: header, index }) => {
    const start = index + header.length;
    const body = KEY_BODY.exec(text.slice(start, start + 500));
    if (!body?.[1] || new Set(body[1]).size < 8) return [];
    const isCutShort = /^(\.\.\.|…)/.test(text.slice(start + body[0].length));
    // A key that was replaced keeps its header, so the place is its first line of data.
    const place = start + body[0].length - body[1].length;
    const certain = !isTestOrSample(path) && !isCutShort;
    return { rule: 'private-key', what: 'a private key', index: place, value: text.slice(place, place + 200), certain };
  });
}

function findTokens(path: string, text: string): Leak[] {
  const find = (pattern: RegExp, what: string, certain: boolean): Leak[] =>
    [...text.matchAll(pattern)]
      .map(({ 1: value = '', index }) => ({
        rule: 'token' as const,
        what,
        index,
        value,
        certain: certain && !COUNTING.test(value),
      }))
      .filter(({ value }) => looksRandom(value));
  const shaped = TOKENS.flatMap(({ name, pattern, oftenPublic }) =>
    find(pattern, name, !(oftenPublic && BROWSER_KEY_CONTEXT.test(text))),
  );
  if (isTestOrSample(path) || isLockFile(path)) return shaped;
  return [...LIKELY_TOKENS.flatMap((pattern) => find(pattern, 'a password or token', false)), ...shaped];
}

function looksRandom(value: string): boolean {
  const isWords = /^[a-z]+([_-][a-z]+\d*)+$|^[A-Z]+(_[A-Z]+\d*)+$/.test(value);
  return !isWords && !PLACEHOLDER.test(value) && new Set(value).size >= Math.min(value.length / 2, 12);
}

/** Throwaway keys are normal in these files: a TLS test needs one. */
function isTestOrSample(path: string): boolean {
  return isTestPath(path) || isSamplePath(path) || vendoredFolderOf(path) !== undefined || /(^|[/_.-])test/i.test(path);
}
