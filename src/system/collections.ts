/** `Map.groupBy`, which Node.js 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** The items of `these` that `those` lacks, counting repeats. */
export function surplus<Item>(these: readonly Item[], those: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const spare = groupBy(those, keyOf);
  return these.filter((item) => spare.get(keyOf(item))?.pop() === undefined);
}

/** Takes items with equal keys out of both sets, in pairs and in order. */
export function takePairs<Item>(older: Set<Item>, newer: Set<Item>, keyOf: (item: Item) => string) {
  const candidates = groupBy(older.size > 0 ? newer : [], keyOf);
  return [...older].flatMap((before) => {
    const after = candidates.get(keyOf(before))?.shift();
    if (!after) return [];
    older.delete(before);
    newer.delete(after);
    return [{ before, after }];
  });
}
