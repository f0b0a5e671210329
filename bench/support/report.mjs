import { availableParallelism, cpus, loadavg } from 'node:os';

export function printMachine() {
  const cores = `${availableParallelism()} cores of ${cpus()[0]?.model.trim()}`;
  console.log(`Node ${process.versions.node}, ${process.platform}, ${cores}, load ${loadavg()[0].toFixed(1)}\n`);
}

/** Prints rows of `{ heading: cell }` as a Markdown table, ready for the docs. */
export function printTable(rows) {
  const headings = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value = '') => (typeof value === 'number' ? value.toFixed(value < 10 ? 2 : 1) : value);
  const lines = [headings, headings.map(() => '---'), ...rows.map((row) => headings.map((name) => cell(row[name])))];
  console.log(`${lines.map((cells) => `| ${cells.join(' | ')} |`).join('\n')}\n`);
}

/** The cell for a target. One that is missed also fails the benchmark. */
export function verdict(target, isMet) {
  if (!isMet) process.exitCode = 1;
  return `${target}: ${isMet ? 'met' : 'MISSED'}`;
}
