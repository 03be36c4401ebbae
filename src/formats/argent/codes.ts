/** Argent's error codes, which ride in a failure's details for `flow run` to report. */
import { Failure } from "../../core/failure.ts";

export type FlowCode =
  | "FLOW_FILE_INVALID"
  | "FLOW_ENTRY_UNRECOGNIZED"
  | "FLOW_E2E_HAS_PREREQUISITE"
  | "FLOW_NAME_INVALID"
  | "FLOW_NO_ACTIVE_RECORDING"
  | "FLOW_PROJECT_ROOT_INVALID"
  | "FLOW_DEVICE_RESOLUTION"
  | "FLOW_FILE_WRITE_FAILED"
  | "FLOW_RUN_CYCLE"
  | "FLOW_RUN_TOO_DEEP"
  | "FLOW_PATH_OUTSIDE_PROJECT"
  | "FLOW_TREE_UNAVAILABLE";

/** The first code that a failure is given is the most exact, and stays. */
export function coded(code: FlowCode, failure: Failure): Failure {
  return failure.details.flow_code ? failure : failure.with({ details: { flow_code: code } });
}

export function withCode<T>(code: FlowCode, work: () => T): T {
  try {
    return work();
  } catch (error) {
    throw error instanceof Failure ? coded(code, error) : error;
  }
}
