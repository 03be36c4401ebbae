/** Dialogs with the ids that Android gives them. */
import type { Dialog, View } from "../ui/view.ts";

function button(id: string, text: string, onTap: () => void): View {
  return { kind: "button", id, text, onTap };
}

export function confirmDialog(
  title: string,
  message: string,
  answer: (confirmed: boolean) => void,
): Dialog {
  const onCancel = () => answer(false);
  const views: View[] = [
    { kind: "heading", id: "android:id/alertTitle", text: title },
    { id: "android:id/message", text: message },
    button("android:id/button1", "Confirm", () => answer(true)),
    button("android:id/button2", "Cancel", onCancel),
  ];
  return { views, height: 600, onCancel };
}

export function notRespondingDialog(app: string, label: string, close: () => void): Dialog {
  const views: View[] = [
    { kind: "heading", id: "android:id/alertTitle", text: `${label} isn't responding` },
    button("android:id/aerr_close", "Close app", close),
    button("android:id/aerr_wait", "Wait", () => {}),
  ];
  const owner = { package: "android", title: `Application Not Responding: ${app}` };
  return { views, height: 504, owner };
}

const CAMERA_QUESTION = {
  en: [
    "Allow Shop to take pictures and record video?",
    "While using the app",
    "Only this time",
    "Don’t allow",
  ],
  de: [
    "Shop erlauben, Bilder und Videos aufzunehmen?",
    "Bei Nutzung der App",
    "Nur dieses Mal",
    "Nicht zulassen",
  ],
  ja: [
    "写真と動画の撮影を「Shop」に許可しますか？",
    "アプリの使用時のみ",
    "今回のみ",
    "許可しない",
  ],
};

export type Language = keyof typeof CAMERA_QUESTION;

export function cameraDialog(language: Language, answer: (granted: boolean) => void): Dialog {
  const [question, always, once, deny] = CAMERA_QUESTION[language];
  const id = (name: string) => `com.android.permissioncontroller:id/${name}`;
  const children = [
    { id: id("permission_message"), text: question, height: 120 },
    button(id("permission_allow_foreground_only_button"), always, () => answer(true)),
    button(id("permission_allow_one_time_button"), once, () => answer(true)),
    button(id("permission_deny_button"), deny, () => answer(false)),
  ];
  const owner = "com.google.android.permissioncontroller";
  const activity = "com.android.permissioncontroller.permission.ui.GrantPermissionsActivity";
  return {
    views: [{ kind: "group", id: id("grant_dialog"), height: 660, children }],
    height: 660,
    owner: { package: owner, title: `${owner}/${activity}` },
    onCancel: () => answer(false),
  };
}
