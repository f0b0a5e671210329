/** Remembers the last few results that were asked for. A failure is not remembered. */
export class Recent<T> {
  private readonly known = new Map<string, T>();

  constructor(private readonly size: number) {}

  async get(key: string, compute: () => Promise<T>): Promise<T> {
    return this.keep(key, this.peek(key) ?? (await compute()));
  }

  peek(key: string): T | undefined {
    return this.known.get(key);
  }

  keep(key: string, value: T): T {
    this.known.delete(key);
    this.known.set(key, value);
    for (const oldest of [...this.known.keys()].slice(0, -this.size)) this.known.delete(oldest);
    return value;
  }
}
