#!/usr/bin/env bash
# The workflows pass actionlint, and none that a pull request can start uses a self-hosted runner.
set -euo pipefail
cd "$(dirname "$0")/../.."

for workflow in .github/workflows/*; do
  grep -q '^[^#]*self-hosted' "$workflow" || continue
  events=$(sed -n '/^on:$/,/^[a-z]/s/^  \([a-z_]*\):.*/\1/p' "$workflow" | sort | xargs)
  [[ $events == 'schedule workflow_dispatch' ]] ||
    { echo "$workflow uses a self-hosted runner, but its events are '$events'" && exit 1; }
done
PATH=$PATH:build/actionlint/bin
command -v actionlint >/dev/null || { echo "actionlint is not on the path" && exit 77; }
actionlint .github/workflows/*
