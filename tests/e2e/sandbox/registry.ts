import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { folder } from '../../support/repository.ts';

export const TOKEN = 'dummy-token';

function archive(kind, files) {
  const [cwd, out] = [folder(files), join(folder(), 'archive')];
  const zip = 'import sys, zipfile\nwith zipfile.ZipFile(sys.argv[1], "w") as z: [z.write(f) for f in sys.argv[2:]]';
  const [program, ...args] = kind === 'zip' ? ['python3', '-c', zip] : ['tar', '-czf'];
  execFileSync(program, [...args, out, ...Object.keys(files)], { cwd });
  return readFileSync(out);
}

/** The package `dummy` 1.0.0, by the paths at which each tool asks for it. */
function packagesAt(url) {
  const manifest = { name: 'dummy', version: '1.0.0' };
  const crate = archive('tar', {
    'dummy-1.0.0/Cargo.toml': '[package]\nname = "dummy"\nversion = "1.0.0"\n',
    'dummy-1.0.0/src/lib.rs': '',
  });
  const cksum = createHash('sha256').update(crate).digest('hex');
  const goMod = 'module example.com/dummy\n';
  return {
    '/npm/dummy': {
      name: 'dummy',
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { ...manifest, dist: { tarball: `${url}/npm/dummy.tgz` } } },
    },
    '/npm/dummy.tgz': archive('tar', { 'package/package.json': JSON.stringify(manifest), 'package/index.js': '' }),
    '/python/dummy/': '<a href="/python/dummy-1.0.0-py3-none-any.whl">dummy-1.0.0-py3-none-any.whl</a>',
    '/python/dummy-1.0.0-py3-none-any.whl': archive('zip', {
      'dummy.py': '',
      'dummy-1.0.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: dummy\nVersion: 1.0.0\n',
      'dummy-1.0.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'dummy-1.0.0.dist-info/RECORD': '',
    }),
    '/cargo/config.json': { dl: `${url}/cargo/crates`, 'auth-required': true },
    '/cargo/du/mm/dummy': { name: 'dummy', vers: '1.0.0', deps: [], features: {}, cksum },
    '/cargo/crates/dummy/1.0.0/download': crate,
    '/go/example.com/dummy/@v/v1.0.0.info': { Version: 'v1.0.0' },
    '/go/example.com/dummy/@v/v1.0.0.mod': goMod,
    '/go/example.com/dummy/@v/v1.0.0.zip': archive('zip', { 'example.com/dummy@v1.0.0/go.mod': goMod }),
    '/maven/example/dummy/1.0.0/dummy-1.0.0.pom':
      '<project><modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>dummy</artifactId><version>1.0.0</version><packaging>pom</packaging></project>',
  };
}

/** A private registry on loopback. Only Go needs no token, since it sends none without TLS. */
export async function startRegistry() {
  const server = createServer();
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  const host = `127.0.0.1:${server.address().port}`;
  const packages = packagesAt(`http://${host}`);
  server.on('request', ({ url, headers: { authorization = '' } }, response) => {
    const isKnown = url.startsWith('/go/') || [TOKEN, btoa(`me:${TOKEN}`)].includes(authorization.split(' ').at(-1));
    if (!isKnown) return response.writeHead(401, { 'www-authenticate': 'Basic realm="private"' }).end();
    const body = packages[url];
    if (!body) return response.writeHead(404).end();
    const isRaw = typeof body === 'string' || Buffer.isBuffer(body);
    response.writeHead(200, { 'content-type': isRaw ? 'text/html' : 'application/json' });
    response.end(isRaw ? body : JSON.stringify(body));
  });
  return { host, url: `http://${host}`, close: () => server.close() };
}
