import { mkdirSync } from 'node:fs';
import { callFiles } from '../../agents/calls/store.ts';
import { jsonSchemaOf } from '../../agents/replies/index.ts';
import type { Settings } from '../../runs/settings.ts';
import type { TimedEvent } from '../../state/events.ts';
import type { Session } from '../../state/session.ts';
import { isObject, parseJson, readIfPresent } from '../../system/files.ts';
import { fillDocument } from '../../system/markdown.ts';
import { oneLine } from '../../system/text.ts';
import type { Limits } from '../driver.ts';
import type { WorkData } from './state.ts';
import { formatEnv, OUTPUTS, type StateFolder } from './state-folder.ts';

type Event<Type> = Extract<TimedEvent, { type: Type }>;

/** Renders the run's events into the state folder: its logs, its transcripts, its state and its end. */
export class Mirror {
  private iteration: number;

  constructor(
    private readonly session: Session<WorkData>,
    private readonly folder: StateFolder,
    private readonly settings: Settings,
    private readonly limits: Limits,
  ) {
    this.iteration = session.data.finished + 1;
  }

  show(event: TimedEvent): void {
    if (event.type === 'call_activity') return;
    if (event.type === 'iteration_started') this.iteration = event.iteration;
    this.log(event);
    if (event.type === 'call_finished') this.keepTranscript(event);
    if (event.type === 'run_started') this.folder.remove(OUTPUTS.blocked);
    if (event.type === 'run_started' || event.type === 'iteration_started') this.createMissingFiles();
    if (event.type === 'run_ended') this.conclude(event);
    if (event.type.startsWith('run_') || event.type.startsWith('iteration_')) this.writeState(event);
  }

  private log({ time, type, ...fields }: TimedEvent): void {
    const { iteration, folder } = this;
    const format = this.settings.loops.eventsFormat;
    const plain = Object.entries(fields).filter(([key, value]) => typeof value !== 'object' && key !== 'iteration');
    const detail = plain.map(([key, value]) => `${key}=${oneLine(String(value), 500)}`).join(';');
    if (format !== 'jsonl')
      folder.append(OUTPUTS.eventsTsv, `${time}\titeration=${iteration}\tevent=${type}\tdetail=${detail}\n`);
    if (format !== 'tsv') {
      const line = { timestamp: time, run_id: this.session.record.id, iteration, event: type, detail, ...fields };
      folder.append(OUTPUTS.eventsJsonl, `${JSON.stringify(line)}\n`);
    }
  }

  private keepTranscript({ call, agent, step }: Event<'call_finished'>): void {
    const phase = step === 'work' ? 'work' : 'review';
    const nameOf = (attempt: number) => `${agent}/iteration-${this.iteration}-${phase}-attempt-${attempt}.jsonl`;
    let attempt = 1;
    while (this.folder.has(nameOf(attempt))) attempt += 1;
    const printed = readIfPresent(callFiles(this.session.folder, call).transcript) ?? '';
    const asJson = (text: string) => (isObject(parseJson(text)) ? text : JSON.stringify({ type: 'output', text }));
    const lines = printed.split('\n').filter(Boolean);
    this.folder.write(nameOf(attempt), lines.map((line) => `${asJson(line)}\n`).join(''));
  }

  private createMissingFiles(): void {
    const { folder } = this;
    const schemas = { [OUTPUTS.workSchema]: 'work', [OUTPUTS.reviewSchema]: 'work-review' } as const;
    for (const [name, step] of Object.entries(schemas))
      if (!folder.has(name)) folder.write(name, `${JSON.stringify(jsonSchemaOf(step), null, 2)}\n`);
    for (const name of [OUTPUTS.progress, OUTPUTS.validation]) mkdirSync(folder.path(name), { recursive: true });
  }

  private conclude({ time, state, exit_code, message, remedy, summary }: Event<'run_ended'>): void {
    const { id, startedAt } = this.session.record;
    const values = { id, started: startedAt, finished: time, state, exit_code, message, remedy, summary };
    this.folder.write(OUTPUTS.summary, fillDocument('work-run-summary', values));
    if (state === 'complete') this.folder.write(OUTPUTS.complete, `${time}\n`);
  }

  private writeState({ time, type }: TimedEvent): void {
    const { data, record } = this.session;
    const { limits, settings } = this;
    const state = formatEnv({
      ACTIVE: type === 'run_ended' ? 0 : 1,
      STATE: record.state,
      RUN_ID: record.id,
      STARTED_AT: record.startedAt,
      LAST_EVENT_AT: time,
      ITERATION: data.done ? data.finished : data.finished + 1,
      CONSECUTIVE_FAILURES: data.failures,
      STAGNANT_ITERATIONS: data.stagnant,
      MAX_ITERATIONS: limits.iterations,
      MAX_CONSECUTIVE_FAILURES: limits.failures,
      MAX_STAGNANT_ITERATIONS: limits.stagnant,
      IDLE_TIMEOUT_SECONDS: settings.calls.idleMs / 1000,
      HARD_TIMEOUT_SECONDS: settings.calls.deadlineMs / 1000,
      TIMEOUT_RETRIES: settings.calls.timeoutRetries,
      MODEL: String(record.flags.model ?? ''),
      OBJECTIVE_FILE: data.objective.file,
      ACCEPTANCE_FILE: data.acceptance.file,
      FEEDBACK_FILE: data.feedbackFile ?? '',
    });
    this.folder.write(OUTPUTS.state, state);
  }
}
