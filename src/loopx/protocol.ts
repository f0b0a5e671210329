import type { Output } from './api.ts';

const TYPES = { result: 'string', goto: 'string', stop: 'boolean' } as const;
const KEYS = Object.keys(TYPES) as (keyof Output)[];

export interface ParsedOutput {
  output: Output;
  /** Where the script probably meant something that it did not say. */
  warning?: string;
}

/** What a script's whole stdout means. */
export function readOutput(stdout: string): ParsedOutput {
  const { output, faults } = pickFields(parseObject(stdout));
  if (output) return { output, warning: faults && `${faults}, so it was ignored` };
  const text = stdout.trimEnd();
  const lastLine = pickFields(parseObject(text.slice(text.lastIndexOf('\n') + 1))).output;
  const steers = lastLine?.stop || lastLine?.goto !== undefined;
  const warning = steers
    ? 'its goto or stop follows other text, so it was ignored. Print that text to stderr'
    : undefined;
  return { output: { result: stdout }, warning };
}

export function encodeOutput(value: Output | string): string {
  const { output, faults } = pickFields(typeof value === 'string' ? { result: value } : value);
  if (faults) throw new TypeError(`output(): ${faults}.`);
  if (!output) throw new TypeError('output() takes a string, or an object with result, goto or stop.');
  return JSON.stringify(output);
}

/** Whether a stdout that starts like this is text, whatever follows. */
export function isSurelyText(start: string): boolean {
  const text = start.trim();
  const lineEnd = text.indexOf('\n');
  if (!text.startsWith('{')) return text !== '';
  return lineEnd !== -1 && parseObject(text.slice(0, lineEnd)) !== undefined;
}

function parseObject(text: string): object | undefined {
  try {
    return /^\s*\{/.test(text) ? JSON.parse(text.trim()) : undefined;
  } catch {
    return undefined;
  }
}

/** A null counts as absent: it is what jq and Python write for a missing value. */
function pickFields(value: object | undefined): { output?: Output; faults?: string } {
  const fields: Record<string, unknown> = { ...value };
  const given = KEYS.filter((key) => fields[key] !== undefined && fields[key] !== null);
  const valid = given.filter((key) => typeof fields[key] === TYPES[key]);
  const faults = given.filter((key) => !valid.includes(key)).map((key) => `${key} is not a ${TYPES[key]}`);
  return {
    output: valid.length > 0 ? Object.fromEntries(valid.map((key) => [key, fields[key]])) : undefined,
    faults: faults.join(' and ') || undefined,
  };
}
