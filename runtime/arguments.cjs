/** Splits a command line where the program's own arguments end. `rest` starts with the marker. */
function splitAt(marker, args) {
  const index = args.includes(marker) ? args.indexOf(marker) : args.length;
  return { own: args.slice(0, index), rest: args.slice(index) };
}

/** Drops the flags that match, each with a value that follows it if `value` matches that. */
function without(args, flag, value = /(?!)/) {
  const isFlag = (arg = '') => flag.test(arg.split('=')[0]);
  const isValue = (arg, previous = '') => isFlag(previous) && !previous.includes('=') && value.test(arg);
  return args.filter((arg, index) => !isFlag(arg) && !isValue(arg, args[index - 1]));
}

/**
 * Returns the arguments that may be a filter or a path. Unclear ones are included, since narrowing must never add
 * tests.
 */
function positionals(args, takesValue) {
  const awaitsValue = (flag = '') => takesValue.test(flag) && !flag.includes('=');
  return args.filter((arg, index) => !arg.startsWith('-') && !awaitsValue(args[index - 1]));
}

module.exports = { splitAt, without, positionals };
