// Shipped in the place of the portable esbuild's own launcher, which it then calls.
// Optimising all that WebAssembly takes about ten times the work of compiling a script with the unoptimised code.
require('node:v8').setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
require('./original.js');
