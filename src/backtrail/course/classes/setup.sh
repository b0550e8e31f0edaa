#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the autograder.
set -euo pipefail
root=$(cd "$(dirname "$0")" && pwd)
root=${root%/source}
export XDG_CACHE_HOME=$root/cache

# The image's own Python is too old for Backtrail. uv finds a newer one, or downloads it.
if ! command -v uv >/dev/null; then
  if ! python3 -m pip --version >/dev/null 2>&1; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends python3-pip
  fi
  python3 -m pip install --quiet --target "$root/tools" uv
  PATH=$root/tools/bin:$PATH
fi
uv venv --quiet --clear --python '>=3.11,<3.14' "$root/venv"
uv pip install --quiet --no-cache --python "$root/venv" "$root"/source/backtrail-*.whl

# A first review prepares the sandbox. If that cannot work here, the build fails, and no student.
"$root/venv/bin/backtrail" course review "$root"/venv/lib/*/site-packages/backtrail/answers/queens.py
