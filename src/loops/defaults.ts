/** Free of imports: `--help` and the Stop hook read these, and must start fast. */
export const LOOP_DEFAULTS = {
  loop_iterations: 30,
  work_iterations: 20,
  max_stagnant_iterations: 6,
  max_consecutive_failures: 3,
  state_dir: '.codex/ralph-loop',
};
