/** We rely on process groups, signals and `/bin/sh`. Returns true, after printing why, if the program must stop. */
export function refuseWindows(): boolean {
  if (process.platform !== 'win32') return false;
  process.stderr.write('error: Native Windows is not supported. Install and run this inside WSL (`wsl --install`).\n');
  return true;
}
