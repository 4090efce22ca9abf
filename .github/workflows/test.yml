name: Test

on:
  pull_request:
  push:
    branches: [main]
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    # Later releases of Ubuntu deny the user namespace that the image's check runs in.
    runs-on: ubuntu-22.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v4
        with:
          node-version: 26
      - run: rustup default 1.100
      - run: scripts/test
      - name: Check dependencies against published advisories
        run: '"$(scripts/install-tools)/cargo-deny" --workspace check advisories'
