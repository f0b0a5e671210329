#!/usr/bin/env node
import { fileURLToPath } from 'node:url';

// `angry-ralph --temporal` passes this flag to find the module that it loads.
if (process.argv[2] === '--print-coordinator') {
  console.log(fileURLToPath(new URL('coordinator.js', import.meta.url)));
} else {
  const { main } = await import('./worker/main.ts');
  process.exit(await main());
}
