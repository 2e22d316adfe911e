# A GitHub Actions workflow that builds the frozen app and tries it. Copy it to .github/workflows/.
# The spec and the smoke test have run on Linux. This file, macOS and Windows have not.
name: Frozen builds

on: workflow_dispatch

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:  # A build runs on the system that made it, and on later ones.
          - { os: ubuntu-22.04, folder: lifelog, program: lifelog/lifelog }
          - { os: macos-14, folder: Lifelog.app, program: Lifelog.app/Contents/MacOS/lifelog }
          - { os: windows-2022, folder: lifelog, program: lifelog/lifelog.exe }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      # Otherwise llama.cpp is compiled for the runner's own processor, and crashes on older ones.
      CMAKE_ARGS: -DGGML_NATIVE=OFF
      LIFELOG_PACK: tiny
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install the system's libraries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y $(python -m tests.support.system)
      - name: Install Lifelog at the locked versions
        run: |
          python -m pip install --no-cache-dir --require-hashes -r requirements.lock
          python -m pip install --no-deps .
          python -m pip install pyinstaller
      - run: pyinstaller packaging/lifelog.spec
      - run: lifelog models install
      - run: python packaging/smoke.py dist/${{ matrix.program }}
      - name: Pack it, since an artifact loses links and permissions
        run: tar -czf lifelog-${{ matrix.os }}.tar.gz -C dist ${{ matrix.folder }}
      - uses: actions/upload-artifact@v4
        with:
          name: lifelog-${{ matrix.os }}
          path: lifelog-${{ matrix.os }}.tar.gz
