// Runs the demo in tmux, and draws one frame of the live view as docs/images/terminal.svg. Needs a build.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

const WANTED = /section-01.*\n.*tests: node --test/;
const [COLUMNS, CELL_WIDTH, LINE_HEIGHT, MARGIN] = [56, 8.5, 20, 18];
const FILLS = { 2: '#8b949e', 31: '#ff7b72', 32: '#56d364', 33: '#e3b341', 93: '#e3b341' };
const STYLE = new RegExp(`${String.fromCharCode(27)}\\[([\\d;]*)m`);

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const scratch = mkdtempSync(join(tmpdir(), 'angry-ralph-image-'));
const { CI: _ci, NO_COLOR: _noColor, ...env } = { ...process.env, TMPDIR: scratch };
const tmux = (...args) =>
  execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(scratch, 's'), ...args], { env, encoding: 'utf8' });

tmux('new-session', '-d', '-x', '120', '-y', '60', process.execPath, 'scripts/demo.mjs');
let screen = '';
while (!WANTED.test(screen)) screen = await setTimeout(20, tmux('capture-pane', '-p', '-e'));
tmux('kill-server');

const all = screen.trimEnd().split('\n');
const lines = all.slice(all.findIndex((line) => line.includes(' pipeline ')));
let fill;
const spansOf = (line) =>
  line.split(STYLE).flatMap((part, index) => {
    if (index % 2 === 0)
      return `<tspan${fill ? ` fill="${fill}"` : ''}>${part.replace(/[&<]/g, (sign) => `&#${sign.charCodeAt(0)};`)}</tspan>`;
    fill = FILLS[part.split(';').findLast((code) => code in FILLS)];
    return [];
  });
const texts = ['$ angry-ralph spec.md --auto', ...lines].map(
  (line, row) =>
    `<text x="${MARGIN}" y="${MARGIN + (row + 0.7) * LINE_HEIGHT}" xml:space="preserve">${spansOf(line).join('')}</text>`,
);
const size = `width="${COLUMNS * CELL_WIDTH + 2 * MARGIN}" height="${texts.length * LINE_HEIGHT + 2 * MARGIN}"`;
mkdirSync('docs/images', { recursive: true });
writeFileSync(
  'docs/images/terminal.svg',
  `<svg xmlns="http://www.w3.org/2000/svg" ${size} font-family="Menlo, DejaVu Sans Mono, monospace" font-size="14" fill="#e6edf3">
<title>The live view, while the demo builds its section</title>
<rect ${size} rx="8" fill="#0d1117"/>
${texts.join('\n')}
</svg>
`,
);
rmSync(scratch, { recursive: true, maxRetries: 10 });
