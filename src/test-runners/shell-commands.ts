/** One simple command of a shell script, as it was written and as words without their quotes. */
export interface ShellCommand {
  text: string;
  words: string[];
}

const TOKEN = /#.*|&&|[;()\n]|(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|>&|[^\s'"\\;&()])+|\S/g;
const SEPARATOR = /^(&&|[;\n])$/;
/** With any of these, the text no longer shows what runs, or in which order. */
const CONTROL = /^([&'"\\]|if|for|while|until|case|function|trap|eval|[{}])$|\|\||<<|`|\$$/;

/** Splits a script that is a plain sequence of commands, with `(` and `)` for its subshells. Otherwise undefined. */
export function splitCommands(script: string): (ShellCommand | '(' | ')')[] | undefined {
  const tokens = (script.replaceAll('\\\n', ' ').match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  if (tokens.some((token) => CONTROL.test(token))) return undefined;
  const parts: (ShellCommand | '(' | ')')[] = [];
  let command: string[] = [];
  for (const token of [...tokens, ';']) {
    const isBracket = token === '(' || token === ')';
    if (!isBracket && !SEPARATOR.test(token)) {
      command.push(token);
      continue;
    }
    if (command.length > 0) parts.push({ text: command.join(' '), words: command.map(unquote) });
    if (isBracket) parts.push(token);
    command = [];
  }
  return parts;
}

function unquote(word: string): string {
  return word.replace(/'([^']*)'|"([^"]*)"/g, '$1$2');
}
