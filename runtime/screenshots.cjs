// node screenshots.cjs <chromium> <url> <profile folder> <result file>
// Opens a page at two widths through the DevTools protocol, and writes { screenshots, errors } as JSON.
const { spawn } = require('node:child_process');
const { EventEmitter, once } = require('node:events');
const { writeFileSync } = require('node:fs');
const { setTimeout: wait } = require('node:timers/promises');

const SCREENS = [
  { name: 'desktop', width: 1280, height: 800, mobile: false },
  { name: 'phone', width: 390, height: 844, mobile: true },
];
const LOAD_MS = 15_000;
/** For what a page fetches and draws once it has loaded. */
const SETTLE_MS = 700;

const [program, url, profile, resultFile] = process.argv.slice(2);
// Chromium's own sandbox cannot start as root, or inside ours.
const flags = [
  '--headless',
  '--no-sandbox',
  '--disable-gpu',
  '--disable-background-networking',
  '--disable-component-update',
  '--no-first-run',
  '--use-mock-keychain',
  '--hide-scrollbars',
];
const browser = spawn(program, [...flags, `--user-data-dir=${profile}`, '--remote-debugging-pipe'], {
  stdio: ['ignore', 'ignore', 'inherit', 'pipe', 'pipe'],
});
browser.on('exit', () => process.exit(1));

const messages = new EventEmitter();
let received = '';
browser.stdio[4].setEncoding('utf8').on('data', (chunk) => {
  const texts = (received + chunk).split('\0');
  received = texts.pop();
  for (const message of texts.map((text) => JSON.parse(text)))
    messages.emit(message.method ?? `reply ${message.id}`, message.params ?? message);
});

let lastId = 0;
async function send(method, params, sessionId) {
  const id = ++lastId;
  browser.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  const [{ result, error }] = await once(messages, `reply ${id}`);
  if (error) throw new Error(`${method}: ${error.message}`);
  return result;
}

const errors = new Set();
messages.on('Runtime.exceptionThrown', ({ exceptionDetails: { exception, text } }) =>
  errors.add(exception?.description ?? text),
);
messages.on('Runtime.consoleAPICalled', ({ type, args }) => {
  if (type === 'error') errors.add(args.map(({ value, description }) => description ?? value).join(' '));
});
messages.on('Log.entryAdded', ({ entry }) => {
  // The browser asks for the icon by itself.
  if (entry.level === 'error' && !entry.url?.endsWith('/favicon.ico'))
    errors.add(`${entry.text} ${entry.url ?? ''}`.trim());
});

async function main() {
  const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  const page = (method, params = {}) => send(method, params, sessionId);
  for (const domain of ['Page', 'Runtime', 'Log']) await page(`${domain}.enable`);
  const screenshots = [];
  for (const { name, ...screen } of SCREENS) {
    await page('Emulation.setDeviceMetricsOverride', { ...screen, deviceScaleFactor: 1 });
    const loaded = once(messages, 'Page.loadEventFired');
    await page('Page.navigate', { url });
    await Promise.race([loaded, wait(LOAD_MS)]);
    await wait(SETTLE_MS);
    screenshots.push({ name, png: (await page('Page.captureScreenshot')).data });
  }
  writeFileSync(resultFile, JSON.stringify({ screenshots, errors: [...errors] }));
  browser.kill();
  process.exit(0);
}

main();
