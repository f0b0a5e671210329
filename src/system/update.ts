/** `Object.assign` as the type checker can follow it: no unknown key, and no value that the field cannot hold. */
export function update<T extends object, K extends keyof T>(target: T, changes: Pick<T, K>): T {
  return Object.assign(target, changes);
}
