// Preloaded into a measured process, which must have --expose-gc and an IPC channel: answers each message with its memory.
process.on('message', () => {
  globalThis.gc();
  process.send(process.memoryUsage());
});
process.channel.unref();
