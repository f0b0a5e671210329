import { isObject } from '../../system/files.ts';

// The CLIs' events change from release to release. A field of the wrong shape reads as empty, and the rest still counts.

export type Fields = Record<string, unknown>;

export function asFields(value: unknown): Fields {
  return isObject(value) ? value : {};
}

export function asList(value: unknown): unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asText(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

export function asCount(value: unknown): number {
  return typeof value === 'number' && value > 0 && value <= Number.MAX_SAFE_INTEGER ? value : 0;
}
