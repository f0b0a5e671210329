const LANGUAGES = ['javascript', 'typescript', 'tsx', 'python', 'go', 'rust', 'java'];

/** `{ path under dist: source }`. */
export const GRAMMARS = {
  'grammars/runtime.wasm': 'node_modules/web-tree-sitter/web-tree-sitter.wasm',
  ...Object.fromEntries(
    LANGUAGES.map((name) => [
      `grammars/${name}.wasm`,
      `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`,
    ]),
  ),
};
