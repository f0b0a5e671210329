import { printable } from '../system/text.ts';

/** A command's result goes to stdout, as JSON or as text. */
export function printResult({ json }: { json?: boolean }, value: unknown, text: string): void {
  process.stdout.write(`${json ? JSON.stringify(value) : printable(text).trimEnd()}\n`);
}
