# Ends the children of an angry-ralph that was killed, and stamps the moment from which the folder was quiet.
# Each line on stdin lists the process groups that are alive; "done" means that the run ended in good order.
quiet_file=$1

groups=
while read -r line; do
  [ "$line" = done ] && exit 0
  groups=$line
done

signal_groups() {
  found=1
  for group in $groups; do kill "-$1" "-$group" 2>/dev/null && found=0; done
  return $found
}

signal_groups TERM
waited=0
while signal_groups 0 && [ $waited -lt 100 ]; do
  sleep 0.05
  waited=$((waited + 1))
done
signal_groups KILL
: > "$quiet_file"
