name: Devices

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  android:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    strategy:
      fail-fast: false
      matrix:
        api: [29, 35]
        server: ["required", "off"]
    steps:
      - uses: actions/checkout@v4
      - name: Let the emulator use KVM
        run: sudo chmod 666 /dev/kvm
      - uses: reactivecircus/android-emulator-runner@v2
        env:
          MAUTO_ANDROID_SERVER: ${{ matrix.server }}
        with:
          api-level: ${{ matrix.api }}
          target: google_apis
          arch: x86_64
          script: ./dev test:device

  ios:
    runs-on: macos-15
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - run: npm install --global mobilecli@1.0.9
      - name: Boot a simulator
        run: |
          udid=$(xcrun simctl list devices available --json |
            jq -r '[.devices[][] | select(.name | startswith("iPhone"))][0].udid')
          xcrun simctl bootstatus "$udid" -b
      - run: ./dev test:device
