import type QuickLRU from 'quick-lru';

/** Returns the cached value, or computes and stores it. A failure is not stored. */
export async function cached<T>(cache: QuickLRU<string, T>, key: string, compute: () => Promise<T>): Promise<T> {
  const value = cache.get(key) ?? (await compute());
  cache.set(key, value);
  return value;
}
