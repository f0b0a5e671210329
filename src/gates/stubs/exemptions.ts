import type { ChangedFile } from '../change.ts';
import type { SourceLanguage } from '../source/parse.ts';
import { enclosingAttributes, type Routine } from '../source/routine.ts';
import { field, type Tree } from '../source/tree/tree.ts';

/** What is known about the file that holds a routine. */
export interface FileContext {
  path: string;
  text: string;
  language: SourceLanguage;
  file: ChangedFile;
  /** Whether a class of the change extends the class of this name. */
  isExtended: (name: string) => boolean;
}

const ABSTRACT_DECORATOR = /abstract|overload|dispatch|hookspec|deprecated/i;
const ABSTRACT_OWNER = /Base(?![a-z\d])|Abstract|Interface|Mixin|Protocol|^I[A-Z][a-z]|^Unimplemented/;
const ABSTRACT_BASES = /\b(ABC|ABCMeta|Protocol|Interface)\b/;
const ABSTRACT_WORDS =
  /\b(abstract|sub-?class\w*|overrid\w+|overwrit\w+|derived|base (class|type)|virtual|implement[eo]rs?|(must|should) (be )?implement\w*|implemented (by|in))\b/i;
const STAND_IN =
  /no_?op|nop|dummy|fake|mock|stub|null|empty|unsupported|not_?implemented|unimplemented|placeholder|todo$/i;
const PLATFORM_FILE =
  /[_./-](windows|win32|linux|darwin|unix|posix|wasm\w*|js(?=\.go)|plan9|\w*bsd|solaris|aix|s390x|arm64|amd64|riscv64|mips\w*|ppc64\w*|android|ios|browser|others?|stubs?|unsupported|fallback|noop|dummy|shims?|polyfills?|compat)[_./]/;
const MIGRATION_FILE = /(^|\/)(migrations?|alembic)\//;
const BUILD_CONDITION = /^(\/\/go:build|\/\/ \+build|#!\[cfg\()/m;

/** An abstract method is meant to be overridden, so it is never a stub. */
export function isAbstract({ owner, decorators, doc, bodyComments }: Routine, { isExtended }: FileContext): boolean {
  if (decorators.some((decorator) => ABSTRACT_DECORATOR.test(decorator))) return true;
  if (!owner) return /@(abstract|interface|virtual)\b/.test(doc);
  return (
    owner.node.type === 'trait_item' ||
    ABSTRACT_OWNER.test(owner.name) ||
    ABSTRACT_BASES.test(owner.bases) ||
    ABSTRACT_WORDS.test(`${owner.header} ${doc} ${bodyComments}`) ||
    isExtended(owner.name)
  );
}

/**
 * Honest code has unfinished-looking bodies here: null objects, other platforms, fallbacks, callbacks, exhaustiveness
 * checks.
 */
export function mayBeDeliberate({ node, name, owner, doc, isTopLevel }: Routine, { path, text }: FileContext): boolean {
  return (
    (!owner && !isModuleMember(node) && (!isTopLevel || name.includes('.'))) ||
    STAND_IN.test(owner?.name.replace(/todo$/i, '') ?? '') ||
    /^_*(no_?op|nop|dummy|fake|mock|stub|unsupported|not_?implemented|unimplemented|abstract)|(Noop|Stub|_stub|NotImplemented)$/i.test(
      name,
    ) ||
    name === '_' ||
    /^\(\w+: never\b/.test(field(node, 'parameters')?.text ?? '') ||
    /\b(fake|shims?|never called)\b/i.test(doc) ||
    PLATFORM_FILE.test(`/${path}`) ||
    BUILD_CONDITION.test(text) ||
    /\bcfg(_attr)?\(/.test(enclosingAttributes(node))
  );
}

/** A migration tool demands both directions, though a merge has nothing to do and some changes have no way back. */
export function isMigrationStep({ name }: Routine, { path }: FileContext): boolean {
  return MIGRATION_FILE.test(path) && /(^|\.)((up|down)(grade)?|(for|back)wards?)$/i.test(name);
}

/** A method that some base or interface may demand, whether or not it makes sense here. */
export function mayOverride({ owner, decorators, doc }: Routine): boolean {
  if (!owner) return false;
  if (/\b(interface|implementations)\b/i.test(`${owner.header} ${doc}`)) return true;
  return owner.bases !== '' || owner.node.type === 'object_creation_expression' || decorators.includes('@Override');
}

/**
 * Python and JavaScript classes are abstract only by convention: the file's wording or a call to the method shows it.
 */
export function mayBeTemplateMethod({ owner, name }: Routine, { language, text, file }: FileContext): boolean {
  if (!owner || (language !== 'python' && language !== 'javascript')) return false;
  return (
    /not ?implemented/i.test(file.before ?? '') ||
    /\b(abstract\w*|sub-?class\w*|overrid\w+|method is called)\b/i.test(text) ||
    ['self', 'this'].some((self) => owner.node.text.includes(`${self}.${name}(`))
  );
}

/** A Python function that is never called: a key in a table, or a signature for a method made elsewhere. */
export function isOnlyAName({ node, name, owner }: Routine, { language, text }: FileContext): boolean {
  if (language !== 'python' || owner) return false;
  return node.text.includes(`${name}(self`) || new RegExp(String.raw`^ +${name}: -?\d`, 'm').test(text);
}

/** Looks up lazily which classes the files of a change extend. */
export function extendedClasses(files: ChangedFile[]): (name: string) => boolean {
  let names: Set<string> | undefined;
  const heritage = /\bextends\s+([\w.]+)|^[ \t]*class \w+\(([^)]*)\)/gm;
  return (name) => {
    names ??= new Set(
      files.flatMap(({ after = '' }) =>
        [...after.matchAll(heritage)].flatMap(([, one, list]) => (one ?? list ?? '').split(/\W+/)),
      ),
    );
    return name !== '' && names.has(name);
  };
}

/** A function in an object that a JavaScript module exports. */
function isModuleMember({ parent }: Tree): boolean {
  const object = parent?.type === 'pair' ? parent.parent : parent;
  return (
    object?.type === 'object' &&
    /^(module\.exports =|export default|export const \w+ =) \{/.test(
      (object.parent?.type === 'variable_declarator' ? object.parent.parent?.parent : object.parent)?.text ?? '',
    )
  );
}
