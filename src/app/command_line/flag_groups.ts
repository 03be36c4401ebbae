/** The headings under which help lists the flags of a verb that has many. */

interface FlagGroup {
  title: string;
  /** The group is for the verbs that have this argument, since a key such as `role` has two meanings. */
  marker: string;
  /** The commonest first. */
  keys: string[];
}

function group(title: string, marker: string, keys: string): FlagGroup {
  return { title, marker, keys: keys.split(" ") };
}

/** An argument that only `run` has. */
const OF_RUN = "retries";

export const FLAG_GROUPS: FlagGroup[] = [
  group("Target", "ref", "text id label role ref within nth match scroll wait_ms"),
  group("Tap a point instead", "at", "at capture stale_policy"),
  group("Check the effect", "verify", "expect_text expect_gone verify timeout_ms"),
  group("Device", "timing", "device viewport headed driver operation_id timing"),
  group("Common", OF_RUN, "device url base_url env junit html brief strict watch"),
  group("Which tests", OF_RUN, "recursive include_tags exclude_tags last_failed list config"),
  group("Devices", OF_RUN, "platform boot viewport headed role driver"),
  group("In parallel", OF_RUN, "workers shard shard_split shard_all"),
  group(
    "Failures and retries",
    OF_RUN,
    "timeout_ms retries fail_fast fail_on_flaky repeat_each on_failure update_references",
  ),
  group("More reports", OF_RUN, "json video test_output_dir format output test_suite_name"),
  group("Paused runs", OF_RUN, "resume run_id workflow_id resume_token status return_state"),
];

/** The flags that are in no group are the verb's own, and come first. */
export function inGroups<F extends { key: string }>(flags: F[]): [title: string, flags: F[]][] {
  const byKey = new Map(flags.map((flag) => [flag.key, flag]));
  const shared = FLAG_GROUPS.filter(({ marker }) => byKey.has(marker))
    .map(({ title, keys }): [string, F[]] => [title, keys.flatMap((key) => byKey.get(key) ?? [])]);
  const own = flags.filter((flag) => !shared.some(([, members]) => members.includes(flag)));
  return own.length > 0 ? [["Flags", own], ...shared] : shared;
}
