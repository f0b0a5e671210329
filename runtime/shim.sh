# Sourced by a stand-in, first on PATH, for the program `$name`. It knows `$node`, `$runtime`, `$shims` and
# `$node_options`. It hooks test runs, and otherwise hands over to the real program.

rest=
old_ifs=$IFS
IFS=:
set -f
for folder in $PATH; do
  [ "$folder" = "$shims" ] || rest=${rest:+$rest:}$folder
done
IFS=$old_ifs

# A version manager's own stand-in may look the program up again, and find us.
[ "$ANGRY_RALPH_SHIMMED" = "$name $$" ] && PATH=$rest
real=$(PATH=$rest command -v "$name") || {
  echo "$name: command not found" >&2
  exit 127
}
export ANGRY_RALPH_SHIMMED="$name $$"
[ -n "$ANGRY_RALPH_TEST_RUN" ] || exec "$real" "$@"

# A script that sets one of these variables, as in `PYTHONPATH=src pytest`, has dropped our hooks.
case $NODE_OPTIONS in
*"$node_options"*) ;;
*) export NODE_OPTIONS="$node_options${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
case $PYTHONPATH in
"$runtime/python"*) ;;
*) export PYTHONPATH="$runtime/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac

# A project's one reporter needs no destination, but beside ours it does.
if [ "$name" = node ]; then
  unpaired=0
  for flag in $NODE_OPTIONS "$@"; do
    case ${flag%%=*} in
    --test-reporter) unpaired=$((unpaired + 1)) ;;
    --test-reporter-destination) unpaired=$((unpaired - 1)) ;;
    esac
  done
  [ "$unpaired" = 1 ] && set -- --test-reporter-destination=stdout "$@"
fi

case "$name $1" in
"go -C") subcommand=$3 ;;
"cargo +"*) subcommand=$2 ;;
*) subcommand=$1 ;;
esac
case "$name $subcommand" in
"go test" | "bun test" | "cargo test" | "cargo t") exec "$node" "$runtime/native/launch.cjs" "$name" "$real" "$@" ;;
esac
exec "$real" "$@"
