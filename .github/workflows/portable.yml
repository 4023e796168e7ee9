name: Portable program

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths: ["packaging/**", "pyproject.toml", ".github/workflows/portable.yml"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # The oldest Linux on offer: a build needs the glibc that it was made with.
          - { os: ubuntu-22.04, name: linux, program: Earmark, display: xvfb-run --auto-servernum }
          - { os: windows-latest, name: windows, program: Earmark, display: "" }
          - { os: macos-latest, name: macos, program: Earmark.app, display: "" }
    name: ${{ matrix.name }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      PYTHONUTF8: "1"
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the libraries that the program carries
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update && sudo apt-get install -y xvfb
          sudo PYTHONPATH=packaging python3 -B -c 'import system_libraries as s; s.provide(s.find_missing())'
      - name: Build
        run: python packaging/bootstrap.py build --with-encoder
      - name: Smoke-test
        run: >
          ${{ matrix.display }} python packaging/portable/smoke.py dist/${{ matrix.program }}
          --encoder facebook/wav2vec2-base-960h
      # An artifact keeps neither permissions nor links, so the folder goes into an archive first.
      - name: Pack
        working-directory: dist
        run: |
          case "$RUNNER_OS" in
            Linux) tar -czf Earmark-linux.tar.gz Earmark ;;
            macOS) ditto -c -k --keepParent Earmark.app Earmark-macos.zip ;;
            Windows) 7z a Earmark-windows.zip Earmark ;;
          esac
      - uses: actions/upload-artifact@v4
        with:
          name: Earmark-${{ matrix.name }}
          path: dist/Earmark-${{ matrix.name }}.*
          if-no-files-found: error
          compression-level: 0
