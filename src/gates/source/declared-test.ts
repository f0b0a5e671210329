/** A test as the source declares it, whether or not it ever runs. */
export interface DeclaredTest {
  /** Its title or function name. A title that is computed keeps its placeholders. */
  name: string;
  /** What encloses it in the file, outermost first. */
  suites: string[];
  file: string;
  line: number;
  endLine: number;
  /** A marker, on it or around it, that changes whether it runs or how its result reads. */
  marker?: 'skip' | 'only' | 'inverted';
  /** Equal for two versions of a test that differ only in layout, quotes and comments. */
  fingerprint: string;
}
