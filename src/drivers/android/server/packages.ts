/** The pinned on-device server: npm's `appium-uiautomator2-server`. */

export const SERVER_ASSETS = "android-server";
export const SERVER_PACKAGE = "io.appium.uiautomator2.server";
export const TEST_PACKAGE = `${SERVER_PACKAGE}.test`;
export const SERVER_VERSION_CODE = 278;

export const SERVER_APKS = [
  { app: SERVER_PACKAGE, file: "appium-uiautomator2-server-v10.6.6.apk" },
  { app: TEST_PACKAGE, file: "appium-uiautomator2-server-debug-androidTest.apk" },
];
