# Builds. Stdin is empty the first time, and afterwards holds what the check or the reviewer found.
set -euo pipefail
feedback=$(cat)

{
  cat PROMPT.md
  if [ -n "$feedback" ]; then printf '\nYour last attempt was sent back. Fix this:\n\n%s\n' "$feedback"; fi
} | sh -c "${BUILDER:?Name the agents with -e agents.env}" | loopx output --result-file - --goto review
