import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer as createProxy } from 'node:http';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { folder } from '../../support/repository.ts';

/**
 * A loopback proxy, set up as a company's would be, that answers for `hosts` itself and passes nothing on.
 * `answer(path, body)` gives JSON, or nothing for a 404.
 */
export async function startProxy(hosts, answer) {
  const cwd = folder({}, 'certificate-');
  const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`).join()}`;
  const create = 'req -x509 -newkey rsa:2048 -nodes -keyout key -out cert -subj /CN=mock -addext';
  execFileSync('openssl', [...create.split(' '), names], { cwd, stdio: 'ignore' });
  const [key, cert] = ['key', 'cert'].map((name) => readFileSync(join(cwd, name)));
  const respond = async (request, response) => {
    const value = answer(request.url, await text(request));
    response.writeHead(value ? 200 : 404, { 'content-type': 'application/json', connection: 'close' });
    response.end(JSON.stringify(value ?? {}));
  };
  const secure = createServer({ key, cert }, respond);
  const proxy = createProxy(respond).on('connect', (_request, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    secure.emit('connection', socket);
  });
  await new Promise((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  onTestFinished(() => void proxy.close());
  const url = `http://127.0.0.1:${proxy.address().port}`;
  return { url, env: { HTTPS_PROXY: url, NO_PROXY: '127.0.0.1', NODE_EXTRA_CA_CERTS: join(cwd, 'cert') } };
}
