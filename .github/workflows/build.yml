name: Test and package

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        # A Linux build runs only on systems that are no older than the one that made it.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    env:
      SIGNS: ${{ github.event_name == 'push' && secrets.APPLE_CERTIFICATE != '' }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: cargo install ripgrep --locked --version 14.1.1
        if: runner.os != 'Linux'
      - run: python scripts/dev.py check
        if: runner.os == 'Linux'
      - run: python scripts/dev.py test -n auto
      - run: choco install nsis --no-progress
        if: runner.os == 'Windows'

      - name: Import the signing certificate
        if: runner.os == 'macOS' && env.SIGNS == 'true'
        env:
          CERTIFICATE: ${{ secrets.APPLE_CERTIFICATE }}
          PASSWORD: ${{ secrets.APPLE_CERTIFICATE_PASSWORD }}
        run: |
          keychain="$RUNNER_TEMP/signing.keychain-db"
          base64 --decode <<< "$CERTIFICATE" > "$RUNNER_TEMP/signing.p12"
          security create-keychain -p "$PASSWORD" "$keychain"
          security set-keychain-settings -t 3600 "$keychain"
          security unlock-keychain -p "$PASSWORD" "$keychain"
          security import "$RUNNER_TEMP/signing.p12" -k "$keychain" -P "$PASSWORD" -T /usr/bin/codesign
          security set-key-partition-list -S apple-tool:,apple: -k "$PASSWORD" "$keychain"
          security list-keychains -d user -s "$keychain"
      - name: Package, sign and notarise
        if: runner.os == 'macOS' && env.SIGNS == 'true'
        env:
          APPLE_SIGNING_IDENTITY: ${{ secrets.APPLE_SIGNING_IDENTITY }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_PASSWORD: ${{ secrets.APPLE_PASSWORD }}
        run: python scripts/dev.py package
      - name: Package
        if: runner.os != 'macOS' || env.SIGNS != 'true'
        run: python scripts/dev.py package

      - uses: actions/upload-artifact@v4
        with:
          name: kxen-desktop-${{ runner.os }}
          path: dist/
          if-no-files-found: error
