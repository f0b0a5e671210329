import { randomUUID } from 'node:crypto';

const textOf = (content) => (typeof content === 'string' ? content : content.map(({ text }) => text ?? '').join(''));

/** The Anthropic Messages API, and claude's tools. */
export const claude = {
  name: 'claude',
  setup: (url) => ({
    env: {
      ANTHROPIC_API_KEY: 'dummy-claude-key',
      ANTHROPIC_BASE_URL: url,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_TELEMETRY: '1',
      DISABLE_ERROR_REPORTING: '1',
      DISABLE_AUTOUPDATER: '1',
    },
  }),

  answerAside: (url, body) =>
    url.includes('/count_tokens') && { input_tokens: Math.ceil(JSON.stringify(body.messages).length / 4) },

  parse({ model, messages, tools = [] }) {
    const blocks = messages
      .filter(({ role }) => role === 'user')
      .flatMap(({ content }) => (typeof content === 'string' ? [{ type: 'text', text: content }] : content));
    const result = blocks.findLast(({ type }) => type === 'tool_result');
    return {
      model,
      schema: tools.find(({ name }) => name === 'StructuredOutput')?.input_schema,
      userTexts: blocks.flatMap(({ text }) => text ?? []),
      toolOutput: result && textOf(result.content),
    };
  },

  read: (path) => ({ name: 'Read', input: { file_path: path } }),
  contentOf: (output) => [...output.matchAll(/(?<=^|\n) *\d+\t([^\n]*)/g)].map(([, line]) => line).join('\n') || output,
  write: (path, content) => ({ name: 'Write', input: { file_path: path, content } }),
  shell: (command) => ({ name: 'Bash', input: { command } }),
  structured: (reply) => ({ tool: { name: 'StructuredOutput', input: reply } }),

  errorBody: ({ status, message }) => ({
    type: 'error',
    error: { type: status === 401 ? 'authentication_error' : 'api_error', message },
  }),

  events({ tool, text }) {
    const id = randomUUID();
    const usage = { input_tokens: 100, output_tokens: 20 };
    const [block, delta] = tool
      ? [
          { type: 'tool_use', id: `toolu_${id}`, name: tool.name, input: {} },
          { type: 'input_json_delta', partial_json: JSON.stringify(tool.input) },
        ]
      : [
          { type: 'text', text: '' },
          { type: 'text_delta', text },
        ];
    return [
      {
        type: 'message_start',
        message: { id: `msg_${id}`, type: 'message', role: 'assistant', model: 'mock', content: [], usage },
      },
      { type: 'content_block_start', index: 0, content_block: block },
      { type: 'content_block_delta', index: 0, delta },
      { type: 'content_block_stop', index: 0 },
      { type: 'message_delta', delta: { stop_reason: tool ? 'tool_use' : 'end_turn' }, usage },
      { type: 'message_stop' },
    ];
  },
};
