import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import { shellQuote } from '../../../src/system/text.ts';

const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join(''));

/** codex's default model has one tool, which runs JavaScript that calls the others. */
export const script = (source) => ({ name: 'exec', input: `// @exec: {"yield_time_ms": 120000}\n${source}` });

const shell = (cmd) => script(`text(await tools.exec_command(${JSON.stringify({ cmd, yield_time_ms: 30_000 })}))`);

/** The OpenAI Responses API, and codex's tools. */
export const codex = {
  name: 'codex',
  setup: (url) => ({
    env: { CODEX_API_KEY: 'dummy-codex-key' },
    files: {
      '.codex/config.toml': `
model_provider = "mock"
chatgpt_base_url = "${url}/backend-api/"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = "${url}/v1"
env_key = "CODEX_API_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
    },
  }),

  answerAside: (url) => !url.endsWith('/responses') && {},

  parse({ model, input, text }) {
    const result = input.findLast(({ type }) => type?.endsWith('_output'));
    return {
      model,
      schema: text?.format?.schema,
      userTexts: input.filter(({ role }) => role === 'user').map(({ content }) => textOf(content)),
      toolOutput: result && textOf(result.output),
    };
  },

  read: (path) => shell(`cat ${shellQuote(path)}`),
  contentOf: (output) => JSON.parse(output.slice(output.indexOf('{'))).output,
  write(path, content) {
    // A patch can only make a file of whole lines.
    if (!content.endsWith('\n'))
      return shell(`mkdir -p ${shellQuote(dirname(path))} && printf %s ${shellQuote(content)} > ${shellQuote(path)}`);
    const added = content
      .slice(0, -1)
      .split('\n')
      .map((line) => `+${line}\n`);
    const patch = `*** Begin Patch\n*** Add File: ${path}\n${added.join('')}*** End Patch\n`;
    return script(`text(await tools.apply_patch(${JSON.stringify(patch)}))`);
  },
  shell,
  structured: (reply) => ({ text: JSON.stringify(reply) }),

  errorBody: ({ message }) => ({ error: { message } }),

  events({ tool, text }) {
    const id = randomUUID();
    const item = tool
      ? { type: 'custom_tool_call', call_id: `call_${id}`, ...tool }
      : { type: 'message', role: 'assistant', id: `msg_${id}`, content: [{ type: 'output_text', text }] };
    const usage = { input_tokens: 100, output_tokens: 20, total_tokens: 120 };
    const pieces = text?.split(/(?<= )/, 100) ?? [];
    return [
      ...(tool ? [] : [{ type: 'response.output_item.added', item: { ...item, content: [] } }]),
      ...pieces.map((delta) => ({ type: 'response.output_text.delta', delta })),
      { type: 'response.output_item.done', item },
      { type: 'response.completed', response: { id: `resp_${id}`, usage } },
    ];
  },
};
