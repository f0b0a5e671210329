import { existsSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { packagePath } from '../../../src/system/package.ts';
import { folder, writeFiles } from '../../support/repository.ts';

const MODULES = packagePath('.tools/acp-clis/node_modules');
const PROGRAMS = {
  opencode: `opencode-${process.platform}-${process.arch}/bin/opencode`,
  copilot: '.bin/copilot',
  qwen: '.bin/qwen',
};
const TOOLS = {
  opencode: { write: (filePath, content) => ['write', { filePath, content }], shell: 'bash' },
  copilot: { write: (path, file_text) => ['create', { path, file_text }], shell: 'bash' },
  qwen: { write: (file_path, content) => ['write_file', { file_path, content }], shell: 'run_shell_command' },
};
/** copilot takes seconds to unpack itself into a new cache. */
let cache;

const textOf = (content) =>
  [content]
    .flat()
    .map((part) => part?.text ?? part)
    .join('\n');

/**
 * Puts one loopback server that speaks OpenAI's chat completions behind the real opencode, copilot and qwen.
 * `brain(prompt, { cli, turn })` gives `{ files, shell, tools, reply }` or `{ error }`, as for `startClis`.
 * `calls` lists the conversations as { cli, model, prompt, tools, outputs }.
 */
export async function startAcpClis(brain) {
  if (!existsSync(MODULES)) throw new Error('The CLIs are not installed. Run these tests with `npm run test:agents`.');
  const calls = [];
  const server = createServer(async (request, response) => {
    const cli = request.url.split('/')[1];
    const { model, messages = [], tools = [] } = await json(request).catch(() => ({}));
    const prompt = messages.flatMap(({ role, content }) => (role === 'user' ? textOf(content) : [])).join('\n');
    const outputs = messages.filter(({ role }) => role === 'tool').map(({ content }) => textOf(content));
    const move = tools.length > 0 ? brain(prompt, { cli, turn: outputs.length }) : { reply: 'Aside.' };
    if (tools.length > 0 && outputs.length === 0)
      calls.push({ cli, model, prompt, tools: tools.map((tool) => tool.function.name) });
    // A CLI may add reminders to the user's messages as it goes.
    if (tools.length > 0)
      calls.findLast((call) => call.cli === cli && prompt.startsWith(call.prompt)).outputs = outputs;
    if (move.error) {
      const { status, ...error } = move.error;
      return response
        .writeHead(status, { 'content-type': 'application/json', 'retry-after': '1' })
        .end(JSON.stringify({ error }));
    }

    const { files = {}, shell = [], reply } = move;
    const [name, input] =
      [
        ...Object.entries(files).map((file) => TOOLS[cli].write(...file)),
        ...[shell].flat().map((command) => [TOOLS[cli].shell, { command, description: 'Run it' }]),
        ...(move.tools ?? []),
      ][outputs.length] ?? [];
    const call = {
      index: 0,
      id: `call-${outputs.length}`,
      type: 'function',
      function: { name, arguments: JSON.stringify(input) },
    };
    const delta = name
      ? { content: 'Let me see.', tool_calls: [call] }
      : { content: typeof reply === 'string' ? reply : JSON.stringify(reply) };
    const chunk = {
      id: 'mock',
      choices: [{ index: 0, delta: { role: 'assistant', ...delta }, finish_reason: name ? 'tool_calls' : 'stop' }],
      usage: { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 },
    };
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify(chunk)}\n\ndata: [DONE]\n\n`);
  });
  server.keepAliveTimeout = 0;
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return { calls, env: environmentFor(`http://127.0.0.1:${server.address().port}`) };
}

function environmentFor(url) {
  const [bin, home] = [folder({}, 'bin-'), folder({}, 'home-')];
  cache ??= folder({}, 'cache-');
  for (const [name, path] of Object.entries(PROGRAMS)) symlinkSync(join(MODULES, path), join(bin, name));
  writeFiles(home, {
    '.gitconfig': `[include]\npath = ${join(process.env.HOME, '.gitconfig')}\n`,
    '.qwen/settings.json': JSON.stringify({
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
    }),
  });
  const options = { baseURL: `${url}/opencode/v1`, apiKey: 'dummy' };
  const opencode = {
    model: 'loopback/first',
    enabled_providers: ['loopback'],
    provider: { loopback: { npm: '@ai-sdk/openai-compatible', options, models: { first: {}, second: {} } } },
    autoupdate: false,
    share: 'disabled',
  };
  return {
    ...process.env,
    PATH: `${bin}${delimiter}${process.env.PATH}`,
    HOME: home,
    TMPDIR: folder({}, 'tmp-'),
    XDG_CACHE_HOME: cache,
    OPENCODE_CONFIG_CONTENT: JSON.stringify(opencode),
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    // opencode would install its plugin library in the background.
    npm_config_offline: 'true',
    COPILOT_OFFLINE: 'true',
    COPILOT_PROVIDER_BASE_URL: `${url}/copilot/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'first',
    OPENAI_BASE_URL: `${url}/qwen/v1`,
    OPENAI_API_KEY: 'dummy',
    OPENAI_MODEL: 'first',
  };
}
