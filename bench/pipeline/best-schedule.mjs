/**
 * The shortest time in which `jobs` workers can land these tasks, over every order of starting them. A task is
 * `{ after, ms, replayMs }`. Landing is serial, and takes `replayMs` where another task has landed since this one began.
 */
export function bestSchedule(tasks, jobs) {
  let best = Number.POSITIVE_INFINITY;
  for (const order of permutations([...tasks.keys()])) best = Math.min(best, simulate(tasks, order, jobs));
  return best;
}

/** The best that can be done without knowing how long a task will take: a queue in the plan's order, with no overhead. */
export function idealQueue(tasks, jobs) {
  return simulate(tasks, [...tasks.keys()], jobs);
}

function simulate(tasks, order, jobs) {
  const landed = new Set();
  const running = new Map();
  let now = 0;
  while (landed.size < tasks.length) {
    const isReady = (index) =>
      !landed.has(index) && !running.has(index) && (tasks[index].after ?? []).every((other) => landed.has(other));
    for (const index of order.filter(isReady).slice(0, jobs - running.size)) {
      running.set(index, { builtAt: now + tasks[index].ms, tip: landed.size });
    }
    const [index, { builtAt, tip }] = [...running].reduce((a, b) => (b[1].builtAt < a[1].builtAt ? b : a));
    now = Math.max(now, builtAt) + (tip === landed.size ? 0 : tasks[index].replayMs);
    running.delete(index);
    landed.add(index);
  }
  return now;
}

function* permutations(items) {
  if (items.length === 0) yield [];
  for (const item of items)
    for (const rest of permutations(items.filter((other) => other !== item))) yield [item, ...rest];
}
