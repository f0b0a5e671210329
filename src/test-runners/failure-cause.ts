import type { LoadFailure } from './types.ts';

const MISSING_CODE = [
  // JavaScript and TypeScript
  /Cannot find (module|package)|MODULE_NOT_FOUND|Failed to (resolve import|load url)|Could not (resolve|locate module)/,
  /does not provide an export named|[Ee]xport (named )?'[^']+' not found|Missing 'default' export|No matching export/,
  /ERR_PACKAGE_PATH_NOT_EXPORTED|is not a (function|constructor)|Class extends value undefined/,
  /\bTS(2305|2306|2307|2339|2353|2551|2554|2614|2724)\b/,
  // Python
  /ModuleNotFoundError|ImportError: (cannot import name|No module named)/,
  /AttributeError: (?!'NoneType').*(has no|does not have the) attribute|got an unexpected keyword argument/,
  // Go
  /\bundefined: \w|has no field or method|unknown field \w+ in struct|too many arguments in call|assignment mismatch/,
  /no required module provides package|no non-test Go files|is not in (std|GOROOT)|cannot find module providing/,
  // Rust
  /error\[E0(061|405|412|422|425|432|433|531|560|583|599|609)\]/,
  // Java, Kotlin, C#, C, Ruby and PHP
  /cannot find symbol|package \S+ does not exist|Unresolved reference|\bCS(0103|0117|0234|0246|1061)\b/,
  /undefined reference to|implicit declaration of function|\.h(pp)?: No such file/,
  /cannot load such file|uninitialized constant|undefined method|Class "\S+" not found|Call to undefined/,
];

const SYNTAX_ERRORS = [
  // Node and Bun call a missing export a SyntaxError too.
  /SyntaxError\b(?!.*(export named|[Ee]xport (named )?'[^']+' not found|Missing 'default' export))/,
  /IndentationError|TabError|[Ss]yntax error|PARSE_ERROR|Parse (failure|error)|Transform failed|error TS1\d{3}\b/,
  /declared and not used|" imported and not used/,
  /^error: (expected|unexpected|mismatched closing|this file contains an unclosed)/m,
  /\.java:\[?\d.*(expected$|illegal start of|reached end of file)/m,
];

const NOT_IMPLEMENTED = /not[ _]?(yet )?implemented|unimplemented/i;

export function isSyntaxError(message: string): boolean {
  return SYNTAX_ERRORS.some((pattern) => pattern.test(message));
}

/** A file that calls an unimplemented stub while it loads also counts as missing code. */
export function causeOf(message: string): LoadFailure['cause'] {
  const isWaiting = [...MISSING_CODE, NOT_IMPLEMENTED].some((pattern) => pattern.test(message));
  return isWaiting && !isSyntaxError(message) ? 'missing-code' : 'broken';
}
