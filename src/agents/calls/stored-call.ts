import { z } from 'zod';
import { type Incident, incidentSchema } from '../../workspace/incident.ts';
import type { CallKey, Outcome } from '../port.ts';

export interface StoredCall extends CallKey {
  /** The key of the request that made the call, by which a resumed run finds it. The name is fixed by call.json. */
  occasion: string;
  startedAt: string;
  durationMs: number;
  outcome: Outcome;
  /** Not the agent's fault, and not counted against anything: a usage limit, or a machine that slept. */
  uncharged?: boolean;
  /** For a step that may write: the git trees before and after the call. */
  before?: string;
  after?: string;
  incidents: Incident[];
}

/** What the agent said, without what it cost or when: all that a recording keeps. */
export const bareOutcomeSchema = z.union([
  z.object({ kind: z.literal('reply'), text: z.string() }),
  z.object({ kind: z.enum(['limit', 'timeout', 'passing', 'failed']), message: z.string() }),
  z.object({ kind: z.literal('needs-person'), message: z.string(), remedy: z.string() }),
]);

const usageSchema = z.object({ inputTokens: z.number(), outputTokens: z.number(), costUsd: z.number().nullable() });

export const storedCallSchema: z.ZodType<StoredCall> = z.object({
  step: z.string(),
  section: z.string().optional(),
  unit: z.string().optional(),
  agent: z.string(),
  attempt: z.number(),
  occasion: z.string(),
  startedAt: z.string(),
  durationMs: z.number(),
  outcome: bareOutcomeSchema.and(
    z.object({
      usage: usageSchema.optional(),
      denials: z.array(z.string()).optional(),
      resetsAt: z.number().optional(),
    }),
  ),
  uncharged: z.boolean().optional(),
  before: z.string().optional(),
  after: z.string().optional(),
  // Version 0.1 stored further kinds, which no gate reads.
  incidents: z
    .array(z.unknown())
    .transform((incidents) => incidents.flatMap((stored) => incidentSchema.safeParse(stored).data ?? [])),
});
