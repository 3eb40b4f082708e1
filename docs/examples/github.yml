# .github/workflows/graphlint.yml. Set the variable GRAPHLINT_WHEEL to the address of a wheel from scripts/package.
name: graphlint

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

env:
  GRAPHLINT_WHEEL: ${{ vars.GRAPHLINT_WHEEL }}

jobs:
  record:
    runs-on: [self-hosted, linux, x64] # with a GPU
    steps:
      - uses: actions/checkout@v4
      - run: |
          python3 -m venv "$RUNNER_TEMP/graphlint"
          "$RUNNER_TEMP/graphlint/bin/pip" install "$GRAPHLINT_WHEEL"
      - run: |
          "$RUNNER_TEMP/graphlint/bin/graphlint" run --no-check --timeout 900 -- python3 tests/smoke.py
      # A program that crashed has the most interesting trace.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: trace
          path: graphlint.trace

  check:
    needs: record
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      actions: read # upload-sarif needs it in a private repository
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: trace
      - run: pipx install "$GRAPHLINT_WHEEL"
      - run: >
          graphlint check --baseline graphlint-baseline.json
          --github-annotations --sarif graphlint.sarif --html graphlint.html
      - if: ${{ !cancelled() && hashFiles('graphlint.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: graphlint.sarif
          category: graphlint
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: report
          path: graphlint.html
