name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}

      - name: Run every check
        if: runner.os == 'Linux'
        run: scripts/test

      - name: Install Mesa, as the runner has no OpenGL 3.3
        if: runner.os == 'Windows'
        uses: pyvista/setup-headless-display-action@v4
      - name: Make room for the window
        if: runner.os == 'Windows'
        shell: powershell
        run: Set-DisplayResolution -Width 1920 -Height 1080 -Force

      # In one process, since the windows share the one desktop and its keyboard focus.
      - name: Run the tests
        if: runner.os != 'Linux'
        shell: bash
        run: |
          python -m pip install --constraint constraints.txt --editable ".[test]"
          python -m pytest --no-xvfb
