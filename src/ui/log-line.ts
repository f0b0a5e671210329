import { agentAt, describePurpose, EXAMINER, type RunEvent } from '../state/events.ts';
import { atPlace, formatDuration, oneLine, plural } from '../system/text.ts';

const MAX_FINDING_LENGTH = 300;

/** An event as plain text, for a log. Undefined for one that would only be noise there. */
export function describeEvent(event: RunEvent): string | undefined {
  const where = 'section' in event && event.section ? `${event.section}: ` : '';
  switch (event.type) {
    case 'run_started':
      return `${event.resumed ? 'Resuming' : 'Starting'} ${event.kind} run ${event.run}`;
    case 'phase_started':
      return `== ${event.phase.replace('_', ' ')} ==`;
    case 'section_finished':
      return event.status === 'done' ? undefined : `${where}${event.status}. ${oneLine(event.reason ?? '', 600)}`;
    case 'iteration_started':
      return `Iteration ${event.iteration}${event.max ? ` of ${event.max}` : ''}`;
    case 'iteration_finished': {
      const reason = ['unfinished', 'failed'].includes(event.outcome) ? ` ${oneLine(event.reason, 600)}` : '';
      return `Iteration ${event.iteration} changed ${plural(event.changed_files, 'file')}.${reason}`;
    }
    case 'call_started': {
      const unit = event.unit ? ` (${oneLine(event.unit, 60)})` : '';
      const attempt = event.attempt > 1 ? `, call ${event.attempt}` : '';
      return `${where}${event.step}${unit}: asking ${agentAt(event)}${attempt}`;
    }
    case 'call_finished': {
      const result =
        event.outcome === 'reply' ? 'answered' : `gave no reply (${oneLine(event.message ?? '', MAX_FINDING_LENGTH)})`;
      return `${where}${event.step}: ${event.agent} ${result} after ${formatDuration(event.duration_ms)}`;
    }
    case 'wait_started': {
      const until = new Date(event.until);
      return `Waiting ${formatDuration(until.getTime() - Date.now())} for ${event.agent}, until ${until.toLocaleString()}: ${event.reason}`;
    }
    case 'command_finished':
      return `${where}${describePurpose(event)}: ${oneLine(event.command, 100)}: ${event.result} (${formatDuration(event.duration_ms)})`;
    case 'gates_judged': {
      const findings = event.findings.map(
        ({ message, gate, rule, ...place }) =>
          `\n    ${oneLine(atPlace(place, message), MAX_FINDING_LENGTH)} [${gate}/${rule}]`,
      );
      return `${where}${event.step}: ${event.accepted ? 'passed the gates' : 'refused by the gates'}${findings.join('')}`;
    }
    case 'review_finished': {
      const findings = event.findings.map(
        ({ id, severity, sources, title, status }) =>
          `\n    ${id} [${severity}] [${sources.join(', ')}] ${oneLine(title, 200)}: ${status}`,
      );
      return `${where}${event.step}, round ${event.round}, ${event.tier} (${event.reviewers.join(', ')}): ${plural(findings.length, 'finding')}${findings.join('')}`;
    }
    case 'probe_judged': {
      const path = oneLine(event.path, 100);
      const test = event.reviewer === EXAMINER ? `scenario ${path}` : `probe ${path} by ${event.reviewer}`;
      return `${where}${test}: ${event.verdict}${event.reason ? `. ${oneLine(event.reason, 200)}` : ''}`;
    }
    case 'dispute_judged':
      return `${where}${event.judge} finds that "${oneLine(event.test, 100)}" ${event.upheld ? 'is wrong' : 'stands'}: ${oneLine(event.reason, MAX_FINDING_LENGTH)}`;
    case 'hypothesis_judged':
      return `${event.id} is ${event.verdict}: ${oneLine(event.title, 200)}${event.reason ? ` (${oneLine(event.reason, 200)})` : ''}`;
    case 'question_answered':
      return `${event.assumed ? 'Assumed' : 'Answered'}: ${oneLine(event.question, 200)} -> ${oneLine(event.answer, 200)}`;
    case 'committed':
      return `Committed ${event.commit.slice(0, 7)} ${event.subject}`;
    case 'notice':
      return event.level === 'warning' ? `warning: ${event.text}` : event.text;
    default:
      return undefined;
  }
}
