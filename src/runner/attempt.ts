/** What one attempt at a test is given. */
import type { DeviceSession } from "../actions/session.ts";
import type { Device } from "../device/device.ts";
import type { Context } from "./context.ts";
import type { Timeline } from "./diagnosis.ts";
import type { EvidenceLevel } from "./evidence.ts";
import type { EvidenceStore } from "./evidence_store.ts";
import type { FailureHook } from "./failure_hooks.ts";
import type { StepResult, TestResult } from "./result.ts";
import type { RoleDevices } from "./roles.ts";
import type { Sites } from "./site.ts";
import type { RunOptions } from "./test.ts";
import type { VideoMode } from "./video.ts";

export interface AttemptOptions {
  context: Context;
  options: RunOptions;
  device?: Device;
  /** For a test with roles. A test that runs inside that one finds it through its device. */
  roleDevices?: RoleDevices;
  outputDir: string;
  worker: number;
  evidence: EvidenceLevel;
  store: EvidenceStore;
  video?: VideoMode;
  /** The attempts before this one, with `--retries`. */
  earlier?: TestResult[];
  /** From `--on-failure`. */
  onFailure?: FailureHook;
  /** It runs because another test has failed, whose verdict is the one that counts. */
  isHook?: boolean;
  /** After the checks and before the first step, such as opening `--url`. */
  prepare?(session: DeviceSession): Promise<void>;
  /** The address that `prepare` opens. */
  url?: string;
  /** Set for a test that another includes. That one prepares the device, and explains a failure. */
  outer?: { sites: Sites; timeline: Timeline };
  onStep?(result: StepResult): void;
}
