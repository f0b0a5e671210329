/** A web app that shows `double(21)`, and a scenario that tries it over HTTP. */

export const start = { command: 'node server.js', url: 'http://127.0.0.1:{port}/' };
export const server = (source) => ({
  'server.js': `import { createServer } from 'node:http';
import { double } from './src/${source}.js';
createServer((request, response) => {
  response.setHeader('content-type', 'text/html');
  response.end(\`<h1>\${double(21)}</h1><script>console.error('no such widget')</script>\`);
}).listen(process.env.PORT);
`,
});
export const overHttp = {
  path: 'test/scenario-page.test.js',
  content: `import assert from 'node:assert/strict';
import { test } from 'node:test';
test('the page answers', async () => {
  const response = await fetch(\`http://127.0.0.1:\${process.env.PORT}/\`);
  assert.match(await response.text(), /<h1>42/);
});
`,
  requirements: ['R-double'],
};
