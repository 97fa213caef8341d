# Runs the commands of the README and of docs/reference/systems.md on each system.
name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: With make
        if: runner.os != 'Windows'
        run: |
          make demo
          make test
      - name: Without make
        if: runner.os == 'Windows'
        shell: bash # it stops at the first command that fails
        run: |
          python -m venv .venv
          source .venv/Scripts/activate
          pip install ".[test]"
          outflank demo
          python -m pytest -q -n auto -m "not slow"

  lint:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make lint
