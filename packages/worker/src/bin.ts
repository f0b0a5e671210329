#!/usr/bin/env node
import { fileURLToPath } from 'node:url';

// This is how `angry-ralph --temporal` finds the package.
if (process.argv[2] === '--print-coordinator') console.log(fileURLToPath(new URL('coordinator.js', import.meta.url)));
else process.exit(await (await import('./worker/main.ts')).main());
