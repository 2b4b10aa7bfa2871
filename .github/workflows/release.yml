# A tag such as v1.2.0 builds and tries every installer, then drafts a release. Run by hand, it only builds and tries.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  application:
    strategy:
      fail-fast: false
      matrix:
        include:
          - os: ubuntu-latest
            container: debian:12 # the archive needs a glibc as new as its builder's
            python: build/env/bin/python
            program: build/frozen/mocap-studio/mocap-studio
          - os: windows-latest
            python: build/env/Scripts/python.exe
            program: build/frozen/mocap-studio/mocap-studio.exe
          - os: macos-latest
            python: build/env/bin/python
            program: build/frozen/Mocap Studio.app/Contents/MacOS/mocap-studio
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        if: runner.os != 'Linux'
        with:
          python-version: "3.11"
      - name: Install Python, and the libraries that Qt links to
        if: runner.os == 'Linux'
        run: |
          apt-get update -qq
          apt-get install -qq -y binutils ca-certificates libpython3.11 python-is-python3 python3-venv
          python -c 'from mocap_studio.system_libraries import LIBRARIES; print(*LIBRARIES.values())' |
            xargs apt-get install -qq -y fonts-dejavu-core
      - name: Install Inno Setup
        if: runner.os == 'Windows'
        run: choco install innosetup --no-progress --yes
      - run: python installers/build.py
      - run: '"$PYTHON" installers/smoke.py "$PROGRAM"'
        env:
          PYTHON: ${{ matrix.python }}
          PROGRAM: ${{ matrix.program }}
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: dist/*
          if-no-files-found: error

  wheel:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install the libraries that Qt links to
        run: |
          sudo apt-get update -qq
          python -c 'from mocap_studio.system_libraries import LIBRARIES; print(*LIBRARIES.values())' |
            xargs sudo apt-get install -qq -y fonts-dejavu-core
      - run: |
          python -m pip wheel --no-deps --wheel-dir dist .
          python -m venv build/env
          build/env/bin/pip install --constraint requirements.lock dist/*.whl
          build/env/bin/python installers/smoke.py build/env/bin/mocap-studio
      - name: The tag names this version
        if: github.ref_type == 'tag'
        run: test "$(build/env/bin/mocap-studio --version)" = "mocap-studio ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: wheel
          path: dist/*
          if-no-files-found: error

  release:
    if: github.ref_type == 'tag'
    needs: [application, wheel]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: |
          sha256sum mocap* > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes --verify-tag mocap* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
