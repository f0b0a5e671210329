import { dirname, join } from 'node:path';
import { shellQuote } from '../../../src/system/text.ts';

const FOOTER = /\n\[End of part \d+ of \d+\. (?:Read (\S+) before you act|That was the whole task)\.\]\n?$/;

/** A model that knows only what the CLI sends it. It never touches a file itself. */
export function createModel(brain) {
  const calls = [];
  const conversations = new Map();
  const begin = (dialect, { model, schema, userTexts }, briefing) => {
    const call = { cli: dialect.name, model, schema, outputs: [] };
    calls.push(call);
    return { call, moves: converse(dialect, call, brain, readPrompt(dialect, briefing, userTexts), briefing) };
  };
  return {
    calls,
    /** The next move: `{ tool: { name, input } }`, `{ text }` or `{ error }`. */
    async respond(dialect, request) {
      const briefing = request.userTexts.findLast((text) => text.includes('Your task is in this file:'));
      if (!briefing) throw new Error(`${dialect.name} sent no prompt file's name`);
      const key = `${dialect.name} ${briefing}`;
      if (request.toolOutput === undefined) conversations.set(key, begin(dialect, request, briefing));
      const conversation = conversations.get(key);
      // A CLI that retries, or asks again after the last word, hears the same.
      conversation.last = (await conversation.moves.next(request.toolOutput)).value ?? conversation.last;
      conversation.call.inView = request.inView;
      return conversation.last;
    },
  };
}

async function* converse(dialect, call, brain, reading, briefing) {
  const { schema } = call;
  call.prompt = yield* reading;
  const { files = {}, shell = [], tools = [], reply, error } = await brain(call.prompt, { cli: call.cli, schema });
  if (error) return { error };

  for (const [path, content] of Object.entries(files)) {
    const output = yield {
      tool: content === null ? dialect.shell(`rm -r ${shellQuote(path)}`) : dialect.write(path, content),
    };
    call.outputs.push(output);
    if (output.includes('Modifying build configuration files') && briefing.includes('with shell commands')) {
      call.outputs.push(
        yield {
          tool: dialect.shell(
            `mkdir -p ${shellQuote(dirname(path))} && printf %s ${shellQuote(content)} > ${shellQuote(path)}`,
          ),
        },
      );
    }
  }
  for (const tool of [...[shell].flat().map(dialect.shell), ...tools]) call.outputs.push(yield { tool });

  if (typeof reply === 'string') return { text: reply };
  if (!schema) return { text: JSON.stringify(reply) };
  const refusal = yield dialect.structured(completed(reply, schema));
  throw new Error(`${dialect.name} refused the reply: ${refusal}`);
}

/** Does as the briefing says: reads the file, or follows its parts from one to the next, attached or not. */
async function* readPrompt(dialect, briefing, userTexts) {
  const [promptFile, firstPart] = briefing.match(/^\/.*$/gm);
  const read = async function* (path) {
    return dialect.contentOf(yield { tool: dialect.read(path) });
  };
  if (!firstPart) return yield* read(promptFile);

  const attached = userTexts.filter((text) => FOOTER.test(text));
  const parts = [];
  for (let path = firstPart; path; ) {
    const content = attached.shift() ?? (yield* read(path));
    const footer = FOOTER.exec(content);
    if (!footer) throw new Error(`${dialect.name} did not deliver ${path} to its end: ${content.slice(-300)}`);
    parts.push(content.slice(0, footer.index));
    path = footer[1] && join(dirname(path), footer[1]);
  }
  const mark = /A line that ends in (\S+) goes on/.exec(briefing)?.[1];
  return mark ? parts.join('\n').replaceAll(`${mark}\n`, '') : parts.join('\n');
}

/** A model held to a schema leaves nothing out, so what the brain omits is filled with the emptiest value that fits. */
function completed(value, schema) {
  const forms = schema.anyOf ?? [schema];
  const formOf = (type) => forms.find((form) => [form.type].flat().includes(type));
  if (value === undefined) {
    if (formOf('null')) return null;
    return formOf('array') ? [] : formOf('string') && '';
  }
  if (Array.isArray(value)) return value.map((item) => completed(item, formOf('array')?.items ?? {}));
  if (typeof value !== 'object' || value === null) return value;
  const properties = Object.entries(formOf('object')?.properties ?? {});
  return { ...value, ...Object.fromEntries(properties.map(([name, form]) => [name, completed(value[name], form)])) };
}
