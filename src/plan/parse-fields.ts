import { COMMIT_TYPES, type Plan, type Requirement, type Section } from './plan.ts';
import { type Field, findField, PlanSyntaxError } from './yaml-fields.ts';

/** Parsers for single fields of the plan file. A missing field adds no key, so that plans without it compare equal. */

export function parseRequirement(field: Field): Requirement {
  const parts = field.isMap ? field.fields() : [];
  const text = findField(parts, 'text')?.text();
  const source = findField(parts, 'source')?.text();
  return { id: field.key, text: text ?? source ?? field.text(), ...(source && { source }) };
}

export function parseSize(field: Field | undefined): Pick<Section, 'size'> {
  if (!field?.text()) return {};
  const size = Number(field.text().replace(/[,_]|\s*lines$/g, ''));
  if (size > 0) return { size };
  throw new PlanSyntaxError(field.line, `the size is "${field.text()}", and must be a number of lines`);
}

export function parseKind(field: Field | undefined): Section['kind'] | undefined {
  if (!field) return undefined;
  const kind = field.text().toLowerCase();
  if (kind === 'feature' || kind === 'chore') return kind;
  throw new PlanSyntaxError(field.line, `the kind is "${kind}", and must be feature or chore`);
}

export function parseType(field: Field | undefined): Pick<Section, 'type'> {
  if (!field?.text()) return {};
  const type = COMMIT_TYPES.find((known) => known === field.text().toLowerCase());
  if (type) return { type };
  throw new PlanSyntaxError(field.line, `the type is "${field.text()}", and must be one of ${COMMIT_TYPES.join(', ')}`);
}

export function parseChecks(field: Field | undefined): Pick<Plan, 'checks'> {
  // A single command may hold commas.
  const checks = (field?.isList ? field.list() : [field?.text() ?? '']).filter((command) => command.trim());
  return checks.length > 0 ? { checks } : {};
}

export function parseStart(field: Field | undefined): Pick<Plan, 'start'> {
  if (!field?.text()) return {};
  const parts = field.fields();
  const command = findField(parts, 'command')?.text();
  const url = findField(parts, 'url')?.text();
  if (command && url) return { start: { command, url } };
  throw new PlanSyntaxError(field.line, 'start needs a command and a url');
}
