import { existsSync } from 'node:fs';
import { createServer } from 'node:http';
import { delimiter, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { packagePath } from '../../../src/system/package.ts';
import { folder, writeFiles } from '../../support/repository.ts';
import { claude } from './claude.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { createModel } from './model.ts';

const DIALECTS = [claude, codex, gemini];
const BIN = packagePath('.tools/agent-clis/node_modules/.bin');

/**
 * Puts one loopback model server behind the real claude, codex and gemini. With `env`, the product reaches it through
 * any of them with no configuration. The model reads each prompt through the CLI's own tools, then asks
 * `brain(prompt, { cli, schema })` what to do. The brain, which may be async, answers with:
 *
 *     files   { path: content, or null to delete }, written with the CLI's file tool
 *     shell   a command or a list of them, run with its shell tool after the files are written
 *     tools   [{ name, input }], further tool calls, sent as they are
 *     reply   text or an object; an object is natively structured output where the CLI was given a schema
 *     error   { status, message }, an HTTP error in place of all that
 *
 * `calls` lists the conversations so far as { cli, model, schema, prompt, outputs, inView }: `outputs` is what the
 * tools said to the brain's actions, and `inView` the latest request's body, which is all that a real model would see.
 * `interactive(request)` may make the next move in a claude conversation that the product did not start.
 * What is put in `headers` goes out with each of the model's answers, and `tokens` has the Authorization of each request.
 * `close` throws the first error from the brain or from reading a prompt.
 * The server lives in this process, so run the product asynchronously.
 */
export async function startClis(brain, interactive = (_request) => undefined) {
  if (!existsSync(BIN))
    throw new Error('The agent CLIs are not installed. Run these tests with `npm run test:agents`.');
  const model = createModel(brain);
  const failures = [];
  const headers = {};
  const tokens = new Set();
  const server = createServer(async (request, response) => {
    const dialect = DIALECTS.find(({ name }) => request.url.startsWith(`/${name}/`));
    const body = await json(request).catch(() => undefined);
    const send = (status, value) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
    if (!dialect || !body) return send(404, {});
    const aside = dialect.answerAside(request.url, body);
    if (aside) return send(200, aside);

    tokens.add(request.headers.authorization);
    const asked = { ...dialect.parse(body, request.url), inView: body };
    const respond = async () => (dialect === claude && (await interactive(asked))) || model.respond(dialect, asked);
    const move = await respond().catch((error) => {
      failures.push(error);
      return { error: { status: 400, message: `The mock model failed: ${error.message}` } };
    });
    if (move.error) return send(move.error.status, dialect.errorBody(move.error));
    response.writeHead(200, { 'content-type': 'text/event-stream', ...headers });
    for (const event of dialect.events(move, request.url)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ''}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  });
  // A CLI that is busy for seconds would otherwise send its next request down a connection that has been closed.
  server.keepAliveTimeout = 0;
  // codex tries a WebSocket first. This answer sends it straight to HTTP.
  server.on('upgrade', (_request, socket) =>
    socket.on('error', () => {}).end('HTTP/1.1 426 Upgrade Required\r\ncontent-length: 0\r\n\r\n'),
  );
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));

  // A temp folder of its own, because codex's sandbox opens all of TMPDIR and refuses a home inside it.
  const home = folder({}, 'home-');
  const env = { ...process.env, PATH: `${BIN}${delimiter}${process.env.PATH}`, HOME: home, TMPDIR: folder({}, 'tmp-') };
  writeFiles(home, { '.gitconfig': `[include]\npath = ${join(process.env.HOME, '.gitconfig')}\n` });
  for (const dialect of DIALECTS) {
    const setup = dialect.setup(`http://127.0.0.1:${server.address().port}/${dialect.name}`);
    writeFiles(home, setup.files ?? {});
    Object.assign(env, setup.env);
  }
  return {
    env,
    headers,
    tokens,
    calls: model.calls,
    async close() {
      server.closeAllConnections();
      await new Promise((resolve) => server.close(resolve));
      if (failures.length > 0) throw failures[0];
    },
  };
}
