interface Node {
  name: string;
  depends_on: readonly string[];
}

/** Returns one cycle, as a path that ends where it began. */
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

/** Draws the graph as a tree, with each node under its deepest dependency. The graph must have no cycle. */
export function drawGraph(nodes: readonly Node[]): string {
  const dependencies = new Map(nodes.map(({ name, depends_on }) => [name, depends_on]));
  const depths = new Map<string, number>();
  const depthOf = (name: string): number => {
    const depth = depths.get(name) ?? 1 + Math.max(0, ...(dependencies.get(name) ?? []).map(depthOf));
    depths.set(name, depth);
    return depth;
  };
  const parents = new Map(nodes.map((node) => [node, node.depends_on.toSorted((a, b) => depthOf(b) - depthOf(a))[0]]));
  const draw = (parent: string | undefined, margin: string): string[] =>
    nodes
      .filter((node) => parents.get(node) === parent)
      .flatMap(({ name, depends_on }, index, siblings) => {
        const { branch, below } = connectors(parent === undefined, index === siblings.length - 1);
        const others = depends_on.filter((other) => other !== parent);
        const also = others.length > 0 ? ` (also after ${others.join(', ')})` : '';
        return [margin + branch + name + also, ...draw(name, margin + below)];
      });
  return draw(undefined, '').join('\n');
}

function connectors(isRoot: boolean, isLast: boolean): { branch: string; below: string } {
  if (isRoot) return { branch: '', below: '' };
  return isLast ? { branch: '└─ ', below: '   ' } : { branch: '├─ ', below: '│  ' };
}
