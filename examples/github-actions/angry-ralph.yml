name: angry-ralph

on:
  issues:
    types: [labeled]
  schedule:
    - cron: "17 * * * *"
  workflow_dispatch:
    inputs:
      spec:
        description: A spec's path in the repository, to build as well

permissions:
  actions: read
  checks: read
  contents: write
  issues: write
  pull-requests: write
  statuses: read

# Two jobs at once would build the same issue.
concurrency: angry-ralph

jobs:
  build:
    if: ${{ github.event_name != 'issues' || github.event.label.name == 'ralph' }}
    runs-on: ubuntu-latest
    timeout-minutes: 330
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
          # Agents can read this checkout, so the token must not be left in it.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24

      - name: Install
        env:
          SOURCE: ${{ vars.ANGRY_RALPH_SOURCE }}
        run: |
          sudo apt-get update && sudo apt-get install --yes bubblewrap
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          npm install --global "${SOURCE:?Set the variable ANGRY_RALPH_SOURCE}" @anthropic-ai/claude-code
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'
          git config credential.helper '!gh auth git-credential'

      - name: Build the labelled issues
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ secrets.ANGRY_RALPH_TOKEN || github.token }}
          SPEC: ${{ inputs.spec }}
        run: >-
          angry-ralph queue --label ralph --pr --auto --sandbox required
          --max-cost 25 --max-duration 2h --max-wait 30m --hard-timeout-seconds 3600 -- ${SPEC:+"$SPEC"}

      # The next job would start those from nothing, and pay for them again.
      - name: Hand back the issues that did not get there
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          angry-ralph status | sed 's/^/    /' >> "$GITHUB_STEP_SUMMARY"
          angry-ralph status --json |
            jq -r '.queue.items[]? | select(.state != "done" and .message) | .source | select(test("^#")) | ltrimstr("#")' |
            while read -r issue; do
              gh issue comment "$issue" --body "This needs a person: $GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID"
              gh issue edit "$issue" --remove-label ralph
            done

      - name: Follow the queue's open pull requests
        if: ${{ !cancelled() }}
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          GH_TOKEN: ${{ secrets.ANGRY_RALPH_TOKEN || github.token }}
        run: |
          ours='.[] | select((.headRefName | startswith("angry-ralph/")) and (.isCrossRepository or .isDraft | not)) | .number'
          for number in $(gh pr list --limit 100 --json number,headRefName,isCrossRepository,isDraft --jq "$ours"); do
            status=0
            angry-ralph follow "$number" --sandbox required --max-cost 5 --max-duration 30m --max-wait 15m || status=$?
            # As a draft it waits for a person, and is not tried again every hour.
            case $status in 1 | 3) gh pr ready "$number" --undo ;; 2) exit 2 ;; esac
          done
