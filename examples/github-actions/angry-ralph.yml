name: angry-ralph

on:
  workflow_dispatch:
    inputs:
      spec:
        description: The spec's path in the repository
        required: true
        default: spec.md

permissions:
  contents: write
  pull-requests: write

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 300
    steps:
      - uses: actions/checkout@v4
        with:
          # Agents work in this checkout, so the token must not be left in it.
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 24

      - name: Install
        env:
          SOURCE: ${{ vars.ANGRY_RALPH_SOURCE }}
        run: |
          npm install --global "${SOURCE:?Set the variable ANGRY_RALPH_SOURCE}" @anthropic-ai/claude-code
          git config user.name 'github-actions[bot]'
          git config user.email '41898282+github-actions[bot]@users.noreply.github.com'

      - name: Build the spec
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          SPEC: ${{ inputs.spec }}
        run: >-
          angry-ralph run --auto --branch "angry-ralph/$GITHUB_RUN_ID-$GITHUB_RUN_ATTEMPT"
          --max-cost 25 --max-duration 3h --max-wait 30m --hard-timeout-seconds 3600 -- "$SPEC"

      - name: Write the report
        if: ${{ !cancelled() }}
        run: |
          angry-ralph report
          angry-ralph report --markdown >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: angry-ralph-report
          include-hidden-files: true
          path: |
            .ralph-state/report.html
            .planning

      - name: Open a pull request with what has landed
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          if [ "$(git rev-parse HEAD)" != "$GITHUB_SHA" ]; then
            gh auth setup-git
            angry-ralph report --pr
          fi
