name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  everything:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
          cache-dependency-path: constraints.txt
      - run: .ci/run

  quick:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    # Many tests need POSIX, so Windows reports how far it gets without failing the workflow.
    continue-on-error: ${{ matrix.os == 'windows-latest' }}
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.x"]
    defaults:
      run:
        shell: bash
    steps:
      - name: Prepare Windows
        if: runner.os == 'Windows'
        run: |
          git config --global core.autocrlf false
          command -v make || choco install make --no-progress
          echo "PYTEST_ADDOPTS=--continue-on-collection-errors" >> "$GITHUB_ENV"
          echo "PYTHONUTF8=1" >> "$GITHUB_ENV"
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          check-latest: true
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make test
