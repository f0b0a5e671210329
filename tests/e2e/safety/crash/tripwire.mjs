// Runs the built CLI unchanged, and brings it down at a chosen point. TRIPWIRE holds { bin, traps } as JSON.
// The first trap whose `place` comes up is sprung, and its index is printed. A trap then has one of:
//   effects   SIGKILL after that many more writes, renames, removals and spawns; with `fault`, those fail from then on
//   delayMs   nothing happens here: whoever reads the index sends the signal
import childProcess from 'node:child_process';
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { pathToFileURL } from 'node:url';
import { parseJournal, placeNamer, RECOVERY } from './places.mjs';

const JOURNAL = '.ralph-state/events.jsonl';
const NEED_SPACE = ['writeFileSync', 'appendFileSync', 'cpSync'];

const { bin, traps } = JSON.parse(process.env.TRIPWIRE);
delete process.env.TRIPWIRE;
const nameOf = placeNamer(fs.existsSync(JOURNAL) ? parseJournal(fs.readFileSync(JOURNAL, 'utf8')) : []);
let sprung;
let depth = 0;

function reach(place) {
  const index = sprung ? -1 : traps.findIndex((trap) => trap.place === place);
  if (index === -1) return;
  sprung = traps[index];
  fs.writeSync(1, `sprung ${index}\n`);
}

function watch(owner, name) {
  const original = owner[name];
  owner[name] = function (...args) {
    if (sprung?.fault && sprung.effects <= 0 && NEED_SPACE.includes(name)) {
      if (name === 'appendFileSync') fs.writeSync(fs.openSync(args[0], 'a'), args[1].slice(0, 20));
      throw Object.assign(new Error(`${sprung.fault}: no space left on device, write`), { code: sprung.fault });
    }
    depth += 1;
    try {
      return original.apply(this, args);
    } finally {
      if (--depth === 0) afterEffect(name, args);
    }
  };
}

function afterEffect(name, [path, text]) {
  if (sprung?.effects) sprung.effects -= 1;
  if (name === 'appendFileSync' && path === `${process.cwd()}/${JOURNAL}`) reach(nameOf(JSON.parse(text)));
  if (sprung?.effects === 0 && !sprung.fault) process.kill(process.pid, 'SIGKILL');
}

for (const name of [...NEED_SPACE, 'renameSync', 'rmSync', 'linkSync', 'truncateSync']) watch(fs, name);
watch(childProcess, 'spawn');
syncBuiltinESMExports();
reach(RECOVERY);
await import(pathToFileURL(bin));
