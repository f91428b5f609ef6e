name: Test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    shell: bash

env:
  PYTHONUTF8: "1"

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - if: runner.os == 'Linux'
        run: ./dev test
      # The window's tests need Xvfb and Mesa. On these systems the smoke tests open it.
      - if: runner.os != 'Linux'
        run: |
          python -m pip install -r requirements/dev.txt
          python -m pytest --ignore tests/gui

  package:
    if: startsWith(github.ref, 'refs/tags/v')
    needs: test
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    env:
      SOURCE_CONTACT: ${{ github.server_url }}/${{ github.repository }}/issues
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - name: The tag names this version
        run: test "$GITHUB_REF_NAME" = "v$(python3 -c 'import core; print(core.VERSION)')"
      # As root, for the minimal Debian that the .deb is tested in. Windows itself tests its own.
      - name: Build every package, and test those for Linux
        run: |
          sudo apt-get update && sudo apt-get install -y debian-archive-keyring
          sudo --preserve-env=SOURCE_CONTACT env "PATH=$PATH" PYTEST_ADDOPTS="-k 'tarball or deb'" ./dev package
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: dist
          compression-level: 0

  smoke-test:
    needs: package
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: windows-2025, packages: zip or setup }
          - { os: macos-15, packages: dmg }
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist
      - run: python -m pip install -r requirements/dev.txt
      - run: python -m pytest -m package -k "${{ matrix.packages }}" tests/installers
      - if: runner.os == 'macOS'
        name: The signing script works, with an ad hoc signature
        run: installers/macos/sign.sh dist/*.dmg "$RUNNER_TEMP/signed.dmg" -
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: screenshots-${{ runner.os }}
          path: build/screenshots

  release:
    needs: smoke-test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: packages
          path: dist
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes dist/*
