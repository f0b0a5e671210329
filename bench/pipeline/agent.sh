#!/bin/sh
# A stand-in agent: agent.sh <stage>. It waits, copies the step's prepared files and prints its prepared reply.
stage=$1
own=$stage/${ANGRY_RALPH_SECTION:-all}
read -r delay <"$own/delay"
[ "$delay" = 0 ] || sleep "$delay"
[ -d "$own/$ANGRY_RALPH_STEP" ] && cp -R "$own/$ANGRY_RALPH_STEP/." .
case $ANGRY_RALPH_STEP in
decompose | plan) cat "$stage/$ANGRY_RALPH_STEP.json" ;;
examine) echo '{"scenarios":[]}' ;;
review-*) echo '{"findings":[]}' ;;
*) echo '{"status":"done"}' ;;
esac
