# Sourced by a shim, first on PATH, for the program `$shim_name`. It hooks test runs, and otherwise hands over to
# the real program. The prefix keeps our variables apart from those that the project exports.

shim_rest=
shim_old_ifs=$IFS
IFS=:
set -f
for shim_folder in $PATH; do
  [ "$shim_folder" = "$shim_home" ] || shim_rest=${shim_rest:+$shim_rest:}$shim_folder
done
IFS=$shim_old_ifs

# A version manager's own shim may look the program up again, and find us.
[ "$ANGRY_RALPH_SHIMMED" = "$shim_name $$" ] && PATH=$shim_rest
shim_real=$(PATH=$shim_rest command -v "$shim_name") || {
  echo "$shim_name: command not found" >&2
  exit 127
}
export ANGRY_RALPH_SHIMMED="$shim_name $$"
[ -n "$ANGRY_RALPH_TEST_RUN" ] || exec "$shim_real" "$@"

# A script that sets one of these variables, as in `PYTHONPATH=src pytest`, has dropped our hooks.
case $NODE_OPTIONS in
*"$shim_node_options"*) ;;
*) export NODE_OPTIONS="$shim_node_options${NODE_OPTIONS:+ $NODE_OPTIONS}" ;;
esac
case $PYTHONPATH in
"$shim_runtime/python"*) ;;
*) export PYTHONPATH="$shim_runtime/python${PYTHONPATH:+:$PYTHONPATH}" ;;
esac

# A single reporter needs no destination, but once ours is added, the project's needs one.
if [ "$shim_name" = node ]; then
  shim_unpaired=0
  for shim_flag in $NODE_OPTIONS "$@"; do
    case ${shim_flag%%=*} in
    --test-reporter) shim_unpaired=$((shim_unpaired + 1)) ;;
    --test-reporter-destination) shim_unpaired=$((shim_unpaired - 1)) ;;
    esac
  done
  [ "$shim_unpaired" = 1 ] && set -- --test-reporter-destination=stdout "$@"
fi

case "$shim_name $1" in
"go -C") shim_subcommand=$3 ;;
"cargo +"*) shim_subcommand=$2 ;;
*) shim_subcommand=$1 ;;
esac
case "$shim_name $shim_subcommand" in
"cargo nextest")
  case " $* " in
  *" run "* | *" r "*) exec "$shim_node" "$shim_runtime/native/launch.cjs" nextest "$shim_real" "$@" ;;
  esac
  ;;
"go test" | "bun test" | "cargo test" | "cargo t") exec "$shim_node" "$shim_runtime/native/launch.cjs" "$shim_name" "$shim_real" "$@" ;;
esac
exec "$shim_real" "$@"
