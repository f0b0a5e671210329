/**
 * Gives a function that names each journal event by its place in the run: the last call that started in its section,
 * its type, and how many such there have been since. The same event gets the same name in a run that was resumed.
 */
export function placeNamer(earlierEvents = []) {
  const lastCalls = new Map();
  const counts = new Map();
  const nameOf = ({ type, call, section }) => {
    if (type === 'call_started') lastCalls.set(section, call).set(undefined, call);
    const kind = `${type === 'call_finished' ? call : (lastCalls.get(section) ?? section ?? 'opening')} ${type}`;
    counts.set(kind, (counts.get(kind) ?? 0) + 1);
    return `${kind} ${counts.get(kind)}`;
  };
  for (const event of earlierEvents) nameOf(event);
  counts.clear();
  return nameOf;
}

/** The place before a process has said anything, where it recovers from the last kill. */
export const RECOVERY = 'recovery';

/** A last line that was not finished is left out. */
export function parseJournal(text) {
  return text
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
