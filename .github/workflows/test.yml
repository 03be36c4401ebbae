name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    # Ubuntu ships Chromium only as a snap.
    container:
      image: debian:12
      options: --init
    timeout-minutes: 20
    steps:
      - run: apt-get update -qq && apt-get install -y -qq ca-certificates curl git nodejs procps unzip
      - uses: actions/checkout@v4
      - run: bash .ci/run
