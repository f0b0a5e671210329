/** A type-checked `Object.assign`: it accepts no unknown key, and no value of the wrong type. */
export function update<T extends object, K extends keyof T>(target: T, changes: Pick<T, K>): T {
  return Object.assign(target, changes);
}
