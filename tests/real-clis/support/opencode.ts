import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { packagePath } from '../../../src/system/package.ts';
import { folder } from '../../support/repository.ts';

const BINARY = packagePath(`.tools/acp-clis/node_modules/opencode-${process.platform}-${process.arch}/bin/opencode`);

/**
 * Puts a loopback server that speaks OpenAI's chat completions behind the real opencode, which `env` then reaches.
 * `brain(prompt, tools)` gives `{ files, reply }`: the files go through opencode's own write tool, one a turn.
 */
export async function startOpencode(brain) {
  if (!existsSync(BINARY)) throw new Error('opencode is not installed. Run these tests with `npm run test:agents`.');
  const server = createServer(async (request, response) => {
    const { messages, tools = [] } = await json(request);
    const prompt = [messages.find(({ role }) => role === 'user').content].flat().map((part) => part.text ?? part);
    const turn = messages.filter(({ role }) => role === 'tool').length;
    const { files = {}, reply } = brain(prompt.join(''), { turn, tools: tools.map((tool) => tool.function.name) });
    const [filePath, content] = Object.entries(files)[turn] ?? [];
    const write = { name: 'write', arguments: JSON.stringify({ filePath, content }) };
    const delta = filePath
      ? { content: `Writing ${filePath}.`, tool_calls: [{ index: 0, id: `call-${turn}`, function: write }] }
      : { content: JSON.stringify(reply) };
    const chunk = { choices: [{ index: 0, delta, finish_reason: filePath ? 'tool_calls' : 'stop' }] };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  server.keepAliveTimeout = 0;
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

  const bin = folder({}, 'bin-');
  symlinkSync(BINARY, join(bin, 'opencode'));
  const options = { baseURL: `http://127.0.0.1:${server.address().port}/v1`, apiKey: 'dummy' };
  const config = {
    model: 'loopback/model',
    enabled_providers: ['loopback'],
    provider: { loopback: { npm: '@ai-sdk/openai-compatible', options, models: { model: {} } } },
    autoupdate: false,
    share: 'disabled',
  };
  const env = {
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(config),
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // It would install its plugin library in the background.
    npm_config_offline: 'true',
  };
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { env, close };
}
