#!/usr/bin/env bash
# `wheel_test.sh BUILD PYTHON` makes the wheel, installs it in a new environment outside the checkout, and tests it there.
set -euo pipefail
tests=$(cd "$(dirname "$0")" && pwd) build=$1 python=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Downloaded once, so that later runs need no network.
downloads=$build/python/downloads
if ! cmp -s "$tests/requirements.txt" "$downloads/requirements.txt"; then
  "$python" -m pip download --quiet --only-binary :all: --dest "$downloads" -r "$tests/requirements.txt"
  cp "$tests/requirements.txt" "$downloads"
fi

PATH=$(dirname "$python"):$PATH "$tests/../../tools/wheel/build" "$python" "$build" wheels
"$python" -m venv --without-pip environment
"$python" -m pip --python environment install --quiet --no-compile --no-index --find-links "$downloads" \
  -r "$tests/requirements.txt" wheels/*.whl

env -i HOME="$scratch" PATH="$scratch/environment/bin:/usr/bin:/bin" PYTHONPYCACHEPREFIX="$scratch/cache" \
  ${LD_LIBRARY_PATH+"LD_LIBRARY_PATH=$LD_LIBRARY_PATH"} ${CUDA_VISIBLE_DEVICES+"CUDA_VISIBLE_DEVICES=$CUDA_VISIBLE_DEVICES"} \
  python -m unittest discover --verbose -s "$tests"
