import { execFile, execFileSync, spawn } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { pipeline } from 'node:stream';
import { createServer as createTlsServer } from 'node:tls';
import { promisify } from 'node:util';
import { until } from '../../support/product.ts';
import { folder } from '../../support/repository.ts';

const TEMPORAL = [resolve('.tools/runners/bin/temporal')].find(existsSync) ?? 'temporal';

export async function freePort() {
  const probe = createServer();
  await new Promise((done) => probe.listen(0, '127.0.0.1', done));
  const { port } = probe.address();
  await new Promise((done) => probe.close(done));
  return port;
}

export function kill(child) {
  if (!child || child.exitCode !== null || child.signalCode) return undefined;
  child.kill('SIGKILL');
  return new Promise((done) => child.once('exit', done));
}

/** A real Temporal server on loopback. It keeps its data when it is killed and started again. */
export async function startTemporal() {
  const port = await freePort();
  const address = `127.0.0.1:${port}`;
  const database = join(folder(), 'temporal.db');
  const namespace = (action, name) =>
    promisify(execFile)(TEMPORAL, ['operator', 'namespace', action, `--namespace=${name}`, `--address=${address}`]);
  let child;
  const start = async () => {
    const args = ['server', 'start-dev', '--headless', '--ip=127.0.0.1', `--port=${port}`, '-f', database];
    child = spawn(TEMPORAL, args, { stdio: 'ignore' });
    await until(() => namespace('describe', 'default').catch(() => false), 'the server');
  };
  await start();
  return { port, address, start, kill: () => kill(child), createNamespace: (name) => namespace('create', name) };
}

/** Puts TLS in front of the server. `env` makes a client trust the certificate. */
export async function startTlsProxy(server) {
  const keys = folder();
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: keys, stdio: 'ignore' });
  const request = 'req -x509 -newkey rsa:2048 -nodes';
  openssl(`${request} -subj /CN=authority -keyout ca.key -out ca.pem`);
  const extensions = '-addext subjectAltName=DNS:localhost -addext basicConstraints=CA:FALSE';
  openssl(`${request} -subj /CN=localhost -CA ca.pem -CAkey ca.key ${extensions} -keyout key.pem -out cert.pem`);
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(keys, name)));
  const proxy = createTlsServer({ key, cert, ALPNProtocols: ['h2'] }, (socket) =>
    pipeline(socket, connect(server.port, '127.0.0.1'), socket, () => {}),
  );
  await new Promise((done) => proxy.listen(0, '127.0.0.1', done));
  return {
    address: `127.0.0.1:${proxy.address().port}`,
    env: { TEMPORAL_TLS_SERVER_NAME: 'localhost', TEMPORAL_TLS_SERVER_CA_CERT_PATH: join(keys, 'ca.pem') },
    close: () => void proxy.close(),
  };
}
