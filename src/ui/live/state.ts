import { agentAt, describePurpose, type SectionProgress, type TimedEvent } from '../../state/events.ts';
import type { UsageTotals } from '../../state/usage.ts';
import { update } from '../../system/update.ts';

/** Something that is going on now: a call, a command or a wait. */
export interface Activity {
  section?: string;
  title: string;
  /** The agent's latest action, or the reason for a wait. */
  detail?: string;
  since: number;
  until?: number;
}

export interface Span {
  since?: number;
  tookMs?: number;
}

export interface LivePhase extends Span {
  name: string;
  isFinished: boolean;
  sections: (SectionProgress & Span)[];
}

/** The run as it stands, from its events alone. */
export class LiveState {
  kind = '';
  since = 0;
  usage?: UsageTotals;
  phases: LivePhase[] = [];
  current?: LivePhase;
  readonly activities = new Map<string, Activity>();

  handle(event: TimedEvent): void {
    const now = Date.parse(event.time);
    const { activities } = this;
    const section = 'section' in event ? event.section : undefined;
    const shown = section === undefined ? undefined : this.current?.sections.find(({ id }) => id === section);
    switch (event.type) {
      case 'run_started':
        activities.clear();
        this.kind = event.kind;
        this.since = now;
        this.usage = event.usage;
        this.phases = event.phases.map((name) => ({
          name,
          isFinished: event.finished_phases.includes(name),
          sections: [],
        }));
        return;
      case 'phase_started':
        this.current = this.phases.find(({ name }) => name === event.phase);
        if (this.current) update(this.current, { isFinished: false, since: now });
        return;
      case 'phase_finished':
        if (this.current) update(this.current, { isFinished: true, tookMs: now - (this.current.since ?? now) });
        this.current = undefined;
        return;
      case 'sections_planned':
        if (this.current) this.current.sections = event.sections.map((planned) => ({ ...planned }));
        return;
      case 'section_started':
        if (shown) update(shown, { status: 'running', since: now });
        return;
      case 'section_finished':
        if (shown) update(shown, { status: event.status, commit: event.commit, tookMs: now - (shown.since ?? now) });
        return;
      case 'call_started': {
        const title = `${event.step}${event.unit ? ` (${event.unit})` : ''}: ${agentAt(event)}`;
        activities.set(event.call, {
          section,
          title: event.attempt > 1 ? `${title}, call ${event.attempt}` : title,
          since: now,
        });
        return;
      }
      case 'call_activity': {
        const activity = activities.get(event.call);
        if (activity) activity.detail = event.text;
        return;
      }
      case 'call_finished':
        this.usage = event.usage;
        activities.delete(event.call);
        return;
      case 'command_started':
        activities.set(`command ${section}`, {
          section,
          title: `${describePurpose(event)}: ${event.command}`,
          since: now,
        });
        return;
      case 'command_finished':
        activities.delete(`command ${section}`);
        return;
      case 'wait_started': {
        const wait = {
          title: `waiting for ${event.agent}`,
          detail: event.reason,
          since: now,
          until: Date.parse(event.until),
        };
        activities.set(`wait ${event.agent}`, wait);
        return;
      }
      case 'wait_finished':
        activities.delete(`wait ${event.agent}`);
        return;
      case 'run_ended':
        activities.clear();
    }
  }
}
