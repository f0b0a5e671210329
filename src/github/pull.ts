import { z } from 'zod';
import type { GitHub } from './api.ts';

const sideSchema = z.object({
  ref: z.string(),
  /** Null where a fork has been deleted. */
  repo: z.object({ full_name: z.string(), clone_url: z.string() }).nullable(),
});
const pullSchema = z.object({
  number: z.number(),
  html_url: z.string(),
  state: z.string(),
  merged: z.boolean(),
  head: sideSchema,
  base: sideSchema,
});

export type Pull = z.output<typeof pullSchema>;

export function readPull(github: GitHub, number: number): Promise<Pull> {
  return github.get(`pulls/${number}`, pullSchema);
}
