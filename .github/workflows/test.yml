# For whoever hosts the project on GitHub. It has never been run: see docs/platforms.md.
name: test

on: [push, pull_request]

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-dotnet@v4
        with:
          dotnet-version: 10.0.x
      - run: rustup toolchain install stable --profile minimal && rustup default stable
      - run: cargo test --locked --no-fail-fast
      - name: Ask the installed .NET about layouts and calls
        run: cargo test --locked --lib -- --ignored against_dotnet --skip under_wine
      - name: Compile and record a sample with it
        run: |
          cargo run --locked -- dump samples/systems.il --compiler ryujit
          if [ "$RUNNER_OS" != macOS ]; then
            cargo run --locked -- assemble samples/stepping.il -o target/stepping.dll
            cargo run --locked -- record -o target/stepping.jitrec -- dotnet target/stepping.dll
          fi
