/** The cross-platform role of an Android node. */
import type { Role } from "../../core/screen.ts";

export interface RoleFlags {
  clickable?: boolean;
  checkable?: boolean;
  scrollable?: boolean;
  password?: boolean;
  heading?: boolean;
  /** It has a text of its own. */
  hasText?: boolean;
  /** It has a content description. */
  hasLabel?: boolean;
  hasChildren?: boolean;
}

/** By the end of the class name, so that subclasses such as `AppCompatButton` count. First wins. */
const BY_CLASS: [RegExp, Role][] = [
  [/(EditText|AutoCompleteTextView|SearchAutoComplete)$/, "textfield"],
  [/(Switch|SwitchCompat|SwitchMaterial|ToggleButton)$/, "switch"],
  [/RadioButton$/, "radio"],
  [/(CheckBox|CheckedTextView|CompoundButton)$/, "checkbox"],
  [/(Button|Chip)$/, "button"],
  [/(SeekBar|RatingBar|Slider)$/, "slider"],
  [/(ProgressBar|ProgressIndicator)$/, "progress"],
  [/(Spinner|NumberPicker)$/, "select"],
  [/WebView$/, "webview"],
  [/(RecyclerView|ListView|GridView)$/, "list"],
  [/(ScrollView|ViewPager2?)$/, "scroll"],
  [/(Toolbar|ActionBar)$/, "toolbar"],
  [/[$.]Tab(View)?$/, "tab"],
  [/MenuItem$/, "item"],
  [/Dialog$/, "dialog"],
  [/Toast$/, "toast"],
  [/KeyboardView$/, "keyboard"],
  [/TextView$/, "text"],
  [/(ImageView|\.Image|SvgView)$/, "image"],
];

const MOST_CLASSES = 2000;
const known = new Map<string, Role>();

function roleOfClass(className: string): Role {
  let role = known.get(className);
  if (!role) {
    role = BY_CLASS.find(([pattern]) => pattern.test(className))?.[1] ?? "group";
    if (known.size >= MOST_CLASSES) known.clear();
    known.set(className, role);
  }
  return role;
}

/** Compose, Flutter, React Native and web pages mostly report plain views; their flags decide. */
export function androidRole(className: string, flags: RoleFlags = {}): Role {
  const role = roleOfClass(className);
  if (role !== "group" && role !== "text" && role !== "image") return role;
  if (flags.checkable) return "checkbox";
  if (role === "group" && flags.scrollable) return "scroll";
  if (flags.password && !flags.hasChildren) return "textfield";
  if (flags.clickable) return "button";
  if (flags.heading) return "heading";
  if (role !== "group") return role;
  return flags.hasText || (flags.hasLabel && !flags.hasChildren) ? "text" : "group";
}
