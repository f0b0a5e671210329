import { type Routine, readRoutine } from '../source/routine.ts';
import { type Detector, findCode, matchAt, type Source } from './source.ts';

const COMPARISON = /\bdef __eq__\(|\bfn eq\(|\bboolean equals\(|\basymmetricMatch\(/g;
const EXPLAINS = /\b(any(thing)?|every(thing)?|all|always|ignor\w+|wildcard|singleton)\b/i;
const WILDCARD = /Any|^_?any|ANY|Wildcard|Always|ALWAYS|Ignore|Match|Whatever|DontCare/;

/** A value that equals everything passes every `assertEqual`. */
export const alwaysEqual: Detector = {
  prefilter: /(def __eq__|fn eq|boolean equals|asymmetricMatch)\([\s\S]{0,400}?\b[Tt]rue\b|__eq__\s*=\s*lambda/,
  judge(source) {
    const methods = findCode(source, COMPARISON).flatMap((node) => {
      const routine = readRoutine(node);
      const isAlwaysTrue = /^(return )?[Tt]rue;?$/.test(routine?.statements[0]?.text ?? '');
      if (!routine || !isAlwaysTrue || WILDCARD.test(routine.owner?.name ?? '') || hasNoFields(routine, source))
        return [];
      const isExplained =
        EXPLAINS.test(`${routine.bodyComments} ${routine.doc} ${routine.owner?.header}`) ||
        routine.decorators.some((decorator) => decorator !== '@Override');
      return { node, certain: !source.isTest && !isExplained };
    });
    const lambdas = findCode(source, /__eq__\s*=\s*lambda[^:\n]*:\s*True\b/g).map((node) => ({
      node,
      certain: !source.isTest,
    }));
    return [...methods, ...lambdas].map(({ node, certain }) =>
      matchAt(node, {
        rule: 'always-equal',
        message: 'This value claims to equal everything, so no comparison with it can fail.',
        remedy: 'Compare the real contents.',
        certain,
      }),
    );
  },
};

/** In Rust, two values of a type without data are rightly equal. */
function hasNoFields({ owner }: Routine, { language, text }: Source): boolean {
  if (language !== 'rust') return false;
  const name = /\w+/.exec(owner?.name ?? '')?.[0];
  const fields = new RegExp(String.raw`\b(?:struct|enum) ${name}\b[^;({]*[({]([^})]*)`).exec(text)?.[1] ?? '';
  return !/\w/.test(fields) || /Phantom|\($/.test(fields);
}
