# Ends the children of an angry-ralph that was killed, then creates a file whose time says when the last one was gone.
# Each line on stdin is "GROUPS:TAGS", for what is alive; "done" means that the run ended in good order.
quiet_file=$1

alive=
while read -r line; do
  [ "$line" = done ] && exit 0
  alive=$line
done
groups=$(for group in ${alive%%:*}; do echo "-$group"; done)
tags=$(printf '%s\n' ${alive#*:})

# A tag also finds what left its group, or started too late to be listed. Unlike a group, it does not find zombies.
survivors() {
  if [ -r /proc/self/environ ]; then
    [ -n "$tags" ] && grep -lsF "$tags" /proc/[0-9]*/environ | cut -d/ -f3
  else
    for group in $groups; do kill -0 "$group" 2>/dev/null && echo "$group"; done
  fi
}

signal_all() {
  for target in $groups $(survivors); do kill "-$1" "$target" 2>/dev/null; done
}

signal_all TERM
waited=0
while [ -n "$(survivors)" ] && [ $waited -lt 100 ]; do
  sleep 0.05
  waited=$((waited + 1))
done
signal_all KILL
: > "$quiet_file"
