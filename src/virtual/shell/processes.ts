import type { VirtualPhone } from "../phone.ts";
import { SYSTEM_PID } from "../system/log.ts";
import { SERVER } from "../system/packages.ts";
import {
  type Command,
  type Commands,
  failed,
  hasFlag,
  lines,
  operandsOf,
  optionOf,
  reads,
} from "./command.ts";

interface Process {
  pid: number;
  user: string;
  line: string;
}

/** What `faults.otherInstrumentation` runs. */
export const OTHER_TOOL = { pid: 3301, package: "dev.mobile.maestro" };

function processes(phone: VirtualPhone): Process[] {
  const apps = [...phone.packages].map(([line, { app }]) => ({ pid: app?.pid ?? 0, line }));
  apps.push({ pid: phone.server.pid, line: SERVER });
  if (phone.faults.otherInstrumentation) {
    apps.push({ pid: OTHER_TOOL.pid, line: OTHER_TOOL.package });
  }
  return [
    { pid: SYSTEM_PID, user: "system", line: "system_server" },
    ...apps.filter(({ pid }) => pid).map((app) => ({ ...app, user: "u0_a190" })),
    ...[...phone.jobs].map(([pid, { line }]) => ({ pid, user: "shell", line })),
  ];
}

const nameOf = ({ line }: Process) => line.split(" ")[0];

function signalOf(args: string[]): string {
  const given = optionOf(args, "-s") ?? optionOf(args, "-l") ??
    args.find((arg) => /^-[\dA-Z]/.test(arg))?.slice(1);
  return (given ?? "TERM").replace(/^SIG/, "").replace(/^2$/, "INT");
}

function matching(phone: VirtualPhone, args: string[]): Process[] {
  const [wanted] = operandsOf(args, "-s", "-l");
  return processes(phone).filter((process) =>
    (hasFlag(args, "f") ? process.line : nameOf(process)).includes(wanted)
  );
}

const killByName: Command = reads(({ phone, args }) => {
  const jobs = matching(phone, args).flatMap(({ pid }) => phone.jobs.get(pid) ?? []);
  for (const job of jobs) job.kill(signalOf(args));
  return { code: jobs.length > 0 ? 0 : 1 };
});

export const PROCESS_COMMANDS: Commands = {
  ps: reads(({ phone }) =>
    lines([
      "USER           PID  PPID        VSZ    RSS WCHAN            ADDR S NAME",
      ...processes(phone).map((process) =>
        `${process.user.padEnd(12)} ${
          String(process.pid).padStart(5)
        }   350   14000000 180000 0                   0 S ${nameOf(process)}`
      ),
    ])
  ),

  pidof: reads(({ phone, args }) => {
    const pids = processes(phone).filter((process) => args.includes(nameOf(process))).map((
      { pid },
    ) => pid);
    return pids.length > 0 ? `${pids.join(" ")}\n` : { code: 1 };
  }),

  pgrep: reads(({ phone, args }) => {
    const pids = matching(phone, args).map(({ pid }) => String(pid));
    return { out: lines(pids), code: pids.length > 0 ? 0 : 1 };
  }),

  kill: reads(({ phone, args }) => {
    for (const pid of operandsOf(args, "-s").map(Number)) {
      const job = phone.jobs.get(pid);
      const exists = processes(phone).some((process) => process.pid === pid);
      if (!job) {
        return failed(
          `/system/bin/sh: kill: ${pid}: ${exists ? "Operation not permitted" : "No such process"}`,
        );
      }
      if (signalOf(args) !== "0") job.kill(signalOf(args));
    }
  }),

  pkill: killByName,
  killall: killByName,
};
