import { isObject } from './files.ts';

/** Checks for the small files of ours that `status`, `next` and the Stop hook read. Loading zod would slow their start. */

type Check<T> = (value: unknown) => value is T;

export const isText = (value: unknown) => typeof value === 'string';
export const isNumber = (value: unknown) => typeof value === 'number';

export function isOneOf<const T>(values: readonly T[]): Check<T> {
  return (value): value is T => values.some((known) => known === value);
}

export function isListOf<T>(isItem: Check<T>): Check<T[]> {
  return (value) => Array.isArray(value) && value.every(isItem);
}

export function isRecordOf<T>(isItem: Check<T>): Check<Record<string, T>> {
  return (value): value is Record<string, T> => isObject(value) && Object.values(value).every(isItem);
}

export function orNull<T>(check: Check<T>): Check<T | null> {
  return (value) => value === null || check(value);
}

export function orAbsent<T>(check: Check<T>): Check<T | undefined> {
  return (value) => value === undefined || check(value);
}

/** The type checker asks for a check of each of `T`'s fields. */
export function hasShape<T>(fields: { [K in keyof Required<T>]: Check<T[K]> }): Check<T> {
  return (value): value is T =>
    isObject(value) && Object.entries<Check<unknown>>(fields).every(([key, check]) => check(value[key]));
}
