#!/usr/bin/env bash
# Gradescope runs this for each submission.
root=$(cd "$(dirname "$0")" && pwd)
root=${root%/source}
export XDG_CACHE_HOME=$root/cache
exercise=

mkdir -p "$root/results"
rm -f "$root/results/results.json"
"$root/venv/bin/backtrail" course review "$root/submission" ${exercise:+--exercise "$exercise"} \
  --assignment "$root/source/assignment.toml" -o "$root/results/results.json"

# A low mark is no failure of the autograder's, but having no results is.
test -s "$root/results/results.json"
