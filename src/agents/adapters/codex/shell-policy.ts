import { createMask } from '../../../system/secrets.ts';
import { asFields, asList, asText, type Fields } from '../fields.ts';

/** Only codex's own keys are hidden: a builder may need other tokens to install from a private registry. */
const OWN_KEYS = ['CODEX_API_KEY', 'OPENAI_API_KEY', 'ANGRY_RALPH_CODEX_*'];

/** Which variables codex's shell gets: the user's `shell_environment_policy`, with our exclusions added. */
export function shellPolicy(user: Fields, access: 'read' | 'write', env: NodeJS.ProcessEnv): Fields {
  const { inherit, exclude, include_only, filters, set, ignore_default_excludes } = user;
  // Anyone on the machine can read a command line, so a secret that the user sets is left out.
  const values = Object.entries({ ...(env.RUST_LOG && { RUST_LOG: env.RUST_LOG }), ...asFields(set) });
  const secret = values.filter(([name, value]) => createMask([{ [name]: asText(value) }])(asText(value)) !== value);
  // RUST_LOG is changed for codex alone.
  const hidden = [...OWN_KEYS, 'RUST_LOG', ...secret.map(([name]) => name)];
  const filtered = (action: string) =>
    Object.entries(asFields(filters)).flatMap(([pattern, chosen]) => (chosen === action ? [pattern] : []));
  // codex refuses `filters` beside the two lists, which say the same.
  return {
    inherit: inherit ?? 'all',
    ignore_default_excludes: access === 'write' && ignore_default_excludes !== false,
    exclude: [...asList(exclude), ...filtered('exclude'), ...hidden],
    include_only: [...asList(include_only), ...filtered('include')],
    set: Object.fromEntries(values.filter((entry) => !secret.includes(entry))),
  };
}
