/** Relative paths, in which `folder/` stands for everything below it. */
export class PathSet extends Set<string> {
  covers(path: string): boolean {
    if (this.has(path) || this.has(`${path}/`)) return true;
    for (let slash = path.indexOf('/'); slash !== -1; slash = path.indexOf('/', slash + 1)) {
      if (this.has(path.slice(0, slash + 1))) return true;
    }
    return false;
  }
}
