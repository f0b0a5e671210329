import { EXIT } from '../system/errors.ts';
import { printable } from '../system/text.ts';

/** What happened, and on a line of its own, what to do. */
export function describeEnding({
  exit_code,
  message,
  remedy,
}: {
  exit_code: number;
  message: string;
  remedy?: string;
}): string {
  const label = exit_code === EXIT.usage || exit_code === EXIT.rejected ? 'error: ' : '';
  return printable(`${label}${message}\n${remedy ? `${remedy}\n` : ''}`);
}
