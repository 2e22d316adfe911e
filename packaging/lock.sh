#!/bin/sh
# Rewrites both lock files from pyproject.toml. Pass --upgrade to move to newer releases.
set -eu
cd "$(dirname "$0")/.."
lock() {
    "${UV:-.venv/bin/uv}" pip compile pyproject.toml --group dev --universal --python-version 3.11 \
        --generate-hashes --no-annotate --custom-compile-command packaging/lock.sh --quiet "$@"
}
lock --output-file requirements.lock "$@"
# faster-whisper asks for the CPU's onnxruntime, whose files would overwrite onnxruntime-gpu's.
lock --output-file packaging/requirements-cuda.lock --extra cuda --no-emit-package onnxruntime \
    --constraints requirements.lock "$@"
