#!/usr/bin/env bash
# Gradescope runs this once, to build the image. Its own Python may be too old, so uv fetches one.
set -euo pipefail
cd "$(dirname "$0")"
python3 -m pip install --quiet --target ../uv uv
# Students' code runs as another user, so Python must not be one in root's home.
export UV_PYTHON_INSTALL_DIR="$PWD/../python"
PATH=/usr/bin:/bin ../uv/bin/uv venv --quiet --python "$(cat python-version)" ../venv
../uv/bin/uv pip install --quiet --compile-bytecode --link-mode copy --python ../venv -r requirements.txt
