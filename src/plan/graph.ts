interface Node {
  name: string;
  depends_on: readonly string[];
}

/** One cycle, as a path that ends where it began. */
export function findCycle(nodes: readonly Node[]): string[] | undefined {
  const dependencies = new Map(nodes.map(({ name, depends_on }) => [name, depends_on]));
  const cleared = new Set<string>();
  const visit = (name: string, path: string[]): string[] | undefined => {
    if (path.includes(name)) return [...path.slice(path.indexOf(name)), name];
    if (cleared.has(name)) return undefined;
    for (const dependency of dependencies.get(name) ?? []) {
      const cycle = visit(dependency, [...path, name]);
      if (cycle) return cycle;
    }
    cleared.add(name);
    return undefined;
  };
  for (const { name } of nodes) {
    const cycle = visit(name, []);
    if (cycle) return cycle;
  }
  return undefined;
}

/** The scheduler: what may start now, in the plan's order. `setAside` names what has been tried and has not landed. */
export function readyToStart<T extends Node>(
  nodes: readonly T[],
  landed: ReadonlySet<string>,
  setAside: ReadonlySet<string>,
): T[] {
  return nodes.filter(
    ({ name, depends_on }) =>
      !landed.has(name) && !setAside.has(name) && depends_on.every((other) => landed.has(other)),
  );
}
