/** Process groups, signals and `/bin/sh` are used throughout. Gives whether the program must stop. */
export function refuseWindows(): boolean {
  if (process.platform !== 'win32') return false;
  process.stderr.write('error: Native Windows is not supported. Install and run this inside WSL (`wsl --install`).\n');
  return true;
}
