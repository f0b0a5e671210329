import type { Adapter } from '../adapter.ts';
import type { Preset } from './preset.ts';

/** Loads the SDK only for a call. */
export function overAcp(preset: Preset): Adapter['call'] {
  return async (profile, request) => (await import('./call.ts')).callAcp(preset, profile, request);
}

/** Any program that speaks the Agent Client Protocol. */
export const acpAdapter: Adapter = { name: 'acp', call: overAcp({ launch: ({ args = [] }) => ({ args }) }) };
