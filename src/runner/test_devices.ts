/** What an attempt does on each of its devices. A test without roles has one, or none. */
import { TestCleanUp } from "../actions/clean_up.ts";
import { digestOf } from "../core/bytes.ts";
import type { AppError } from "../core/driver.ts";
import { Failure } from "../core/failure.ts";
import { newCrash } from "../device/crashes.ts";
import type { Device } from "../device/device.ts";
import { removeIfPresent, textIfPresent, writeAtomic } from "../workspace/files.ts";
import { sessionFile, type Workspace } from "../workspace/locate.ts";
import { activeDevice, type RoleDevices, rolesOf } from "./roles.ts";
import type { Timeline } from "./diagnosis.ts";
import type { ScreenshotQueue } from "./evidence.ts";
import type { StepResult } from "./result.ts";
import type { Test } from "./test.ts";

export class TestDevices {
  readonly cleanUps: TestCleanUp[] = [];
  /** By device id, as it was at the first step. */
  readonly #timesEnded = new Map<string, number>();

  /** `lease` gives the attempt's present signal, trace and hooks, on any one of the devices. */
  constructor(
    readonly test: Test,
    readonly workspace: Workspace,
    readonly roleDevices: RoleDevices | undefined,
    readonly lease: () => Device | undefined,
  ) {}

  get all(): { device: Device; role?: string }[] {
    const current = activeDevice(this.lease());
    if (!current) return [];
    if (!this.roleDevices) return [{ device: current }];
    return [...this.roleDevices.devices].map(([role, device]) => ({
      role,
      device: current.on(device),
    }));
  }

  /** Does the work in a role, by default the present one, and then gives the turn back. */
  inRole<T>(role: string | undefined, work: () => Promise<T>): Promise<T> {
    const roleDevices = rolesOf(this.lease());
    return roleDevices ? roleDevices.during(role ?? roleDevices.role, work) : work();
  }

  /** A run cannot go on without the clock or the stubs that its first steps set up. */
  async beginCleanUp(device: Device, { resumes }: { resumes: boolean }): Promise<void> {
    const cleanUp = new TestCleanUp(device, this.test.path);
    this.cleanUps.push(cleanUp);
    await cleanUp.begin({ resumes });
    const noted = resumes && textIfPresent(await this.#pauseFile(device));
    const lost = (noted ? noted.split("\n") : []).filter((it) => !cleanUp.titles.includes(it));
    if (lost.length === 0) return;
    const message = `Cannot resume ${this.test.name}: what it had set up has been undone since ` +
      `(${lost.join(", ")})`;
    throw new Failure("WORKFLOW_NOT_FOUND", message, { hint: "Run it from its start." });
  }

  async endCleanUp(cleanUp: TestCleanUp, paused: boolean): Promise<void> {
    await cleanUp.end({ paused });
    if (!paused) return;
    const file = await this.#pauseFile(cleanUp.device);
    if (cleanUp.titles.length > 0) await writeAtomic(file, cleanUp.titles.join("\n"));
    else removeIfPresent(file);
  }

  async #pauseFile({ info }: Device): Promise<string> {
    return sessionFile(
      this.workspace,
      "workflows",
      `${await digestOf([this.test.path, info.id])}.set`,
    );
  }

  takeNotices(): string[] {
    return this.all.flatMap(({ device }) => device.takeNotices());
  }

  async reportVerdict(passed: boolean): Promise<void> {
    for (const { device } of this.all) await device.reportVerdict(passed);
  }

  /** If a browser has ended since the first call. The steps would find their data and stubs gone. */
  throwIfEnded(): void {
    for (const { device: { info: { id }, timesEnded } } of this.all) {
      if (!this.#timesEnded.has(id)) this.#timesEnded.set(id, timesEnded);
      if (this.#timesEnded.get(id) === timesEnded) continue;
      throw new Failure("DEVICE_OFFLINE", `The browser ${id} ended during the test`, {
        hint: "Run the test again. If it recurs, check whether the machine runs out of memory.",
      });
    }
  }

  async throwIfCrashed(): Promise<void> {
    for (const { role, device } of this.all) {
      const crash = await newCrash(device, this.test.app);
      if (crash) throw role ? crash.with({}, `As ${role}: ${crash.message}`) : crash;
    }
  }

  async appErrors(timeline: Timeline): Promise<AppError[]> {
    const lists = await Promise.all(this.all.map(async ({ role, device }) => {
      const errors = await timeline.readAppErrors(device);
      return errors.map((it) => role ? { ...it, text: `${it.text} (${role})` } : it);
    }));
    return lists.flat();
  }

  /** The cause of a failure may show on another role's screen. */
  async keepEveryScreen(step: StepResult, screenshots: ScreenshotQueue): Promise<void> {
    const lease = this.lease();
    const roleDevices = rolesOf(lease);
    for (const [role, member] of roleDevices?.devices ?? []) {
      const [device, isOwn] = [lease!.on(member), role === roleDevices!.role];
      // A picture is masked by the tree, which for a role that has waited is out of date.
      if (!isOwn) await device.read().catch(() => {});
      const path = isOwn ? step.evidence.after : screenshots.save(device);
      if (path) step.artifacts = { ...step.artifacts, [`screen of ${role}`]: path };
    }
  }
}
