/** The devices of a test with roles, and whose turn it is. */
import { noteActionElsewhere } from "../actions/last_action.ts";
import { Failure } from "../core/failure.ts";
import type { Device } from "../device/device.ts";
import type { StepResult } from "./result.ts";

/** Kept with each of its devices, since a device is all that a step is given. */
const membership = (): { roleDevices?: RoleDevices } => ({});

export function rolesOf(device: Device | undefined): RoleDevices | undefined {
  return device?.state.get(membership).roleDevices;
}

/** The same lease, on the device whose turn it is. */
export function activeDevice(device: Device | undefined): Device | undefined {
  const current = rolesOf(device)?.current;
  return current && current.state !== device!.state ? device!.on(current) : device;
}

/** The device of the first role, which keeps what belongs to the whole test. */
export function firstDeviceOf(device: Device): Device {
  const roleDevices = rolesOf(device);
  return roleDevices?.devices.get(roleDevices.firstRole) ?? device;
}

/** Undefined for a test with no roles. */
export function idsOfRoles(device: Device): string[] | undefined {
  const roleDevices = rolesOf(device);
  return roleDevices && Object.values(roleDevices.ids);
}

export class RoleDevices {
  readonly firstRole: string;
  role: string;

  /** `devices` are by role, in the order of the file. A resumed run has a `startRole`. */
  constructor(readonly devices: Map<string, Device>, readonly startRole?: string) {
    this.role = this.firstRole = devices.keys().next().value!;
    for (const { state } of devices.values()) state.get(membership).roleDevices = this;
  }

  [Symbol.dispose](): void {
    for (const { state } of this.devices.values()) state.get(membership).roleDevices = undefined;
  }

  get current(): Device {
    return this.devices.get(this.role)!;
  }

  get sent(): number {
    return this.devices.values().reduce((sum, { sent }) => sum + sent, 0);
  }

  /** By role. */
  get ids(): Record<string, string> {
    return Object.fromEntries(this.devices.entries().map(([role, { info }]) => [role, info.id]));
  }

  /** Only changes whose turn it is, as the checks before a test do. */
  select(role: string): void {
    if (!this.devices.has(role)) {
      throw new Failure("ACTION_REJECTED", `Cannot act as ${role}: the test has no such role`);
    }
    this.role = role;
  }

  /** What another role has just done may still be on its way to this one's screen. */
  handOver(role: string): void {
    this.select(role);
    const { current } = this;
    for (const other of this.devices.values()) {
      if (other !== current && other.sent > 0) noteActionElsewhere(current, other);
    }
    current.forgetScreen();
  }

  /** For a block that starts again, and must do so on the device where it first began. */
  markTurn(): () => void {
    const { role } = this;
    return () => {
      if (this.role !== role) this.handOver(role);
    };
  }

  /** Gives the turn back afterwards, whatever `work` does with it. */
  async during<T>(role: string, work: () => Promise<T>): Promise<T> {
    const before = this.role;
    this.select(role);
    try {
      return await work();
    } finally {
      this.role = before;
    }
  }

  /** Notes who does a step. */
  label(step: StepResult): void {
    Object.assign(step, { role: this.role, device: this.current.info.id });
  }
}
