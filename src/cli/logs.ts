import { once } from "node:events";
import { setTimeout } from "node:timers/promises";
import { AceError } from "../errors.js";
import { counted } from "../text/plain.js";
import type { Log } from "../trajectory/read.js";
import { choice, flag, operands, text, wholeNumber } from "./command.js";
import { note, warn } from "./output.js";

function readShard(given: string | string[]): { index: number; of: number } {
  const [index = 0, of = 0] =
    /^(\d{1,6})\/(\d{1,6})$/
      .exec([given].flat().at(-1) ?? "")
      ?.slice(1)
      .map(Number) ?? [];
  if (index >= 1 && index <= of) return { index, of };
  throw new AceError("usage", "--shard takes I/N, with I from 1 to N, such as 3/8.");
}

const HOURS_IN: Record<string, number> = { h: 1, d: 24, w: 7 * 24 };
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?)(Z|[+-]\d\d:\d\d)?)?$/;

function readSince(given: string | string[]): Date {
  const value = [given].flat().at(-1) ?? "";
  const [, count, unit = ""] = /^([1-9]\d{0,4})([hdw])$/.exec(value) ?? [];
  if (count) return new Date(Date.now() - Number(count) * (HOURS_IN[unit] ?? 0) * 3_600_000);
  const [, day, time = "00:00", zone = "Z"] = DATE.exec(value) ?? [];
  const since = new Date(`${day}T${time}${zone}`);
  // JavaScript would take 30 February for a day in March.
  if (day && since.toJSON() && new Date(day).toJSON().startsWith(day)) return since;
  throw new AceError(
    "usage",
    `--since takes a time such as 12h, 30d or 2w, or a date such as 2026-03-01, and not "${value}".`,
  );
}

export const LOGS = {
  type: "string",
  array: true,
  describe: "Files or folders (default: standard input)",
} as const;

export const LOGS_OR_RECORD = { ...LOGS, describe: "Files or folders (default: the run record)" };

export const INPUT = {
  format: text("The logs' format, if the guess is wrong"),
  only: choice(["failures"], "Only runs that failed or, with no verdict, had a call fail"),
  shard: {
    ...text("I/N: only the I-th of N stable shares, for one of N machines"),
    coerce: readShard,
  },
  sample: wholeNumber("At most this many runs, the same ones each time"),
} as const;

export const SESSIONS = {
  sessions: flag("Read the sessions that coding agents on this machine had in this repository"),
  since: { ...text("Only runs since then: 12h, 30d, 2w or a date"), coerce: readSince },
} as const;

const TAKE_SESSIONS = ["learn", "failures", "effect"];

export async function logsFor(
  args: Parameters<typeof operands>[0] & { logs?: string[]; sessions?: boolean; since?: Date },
): Promise<Log[]> {
  // yargs drops a lone "-" from its positionals.
  const dash =
    process.argv.includes("-") && !args.logs?.includes("-") && !operands(args).includes("-");
  const paths = [...(args.logs ?? []), ...operands(args), ...(dash ? ["-"] : [])];
  const { sessions, since } = args;
  if (paths.length === 0 && !sessions && process.stdin.isTTY) {
    const command = String(args._[0]);
    const hint = TAKE_SESSIONS.includes(command)
      ? `\nTo read the sessions that your coding agents had in this repository: ace ${command} --sessions`
      : "";
    throw new AceError(
      "usage",
      `Name a log, or pipe one in: cat session.jsonl | ace ${command}${hint}`,
    );
  }
  const { logsAt } = await import("../workflows/logs.js");
  if (!sessions) return logsAt(paths, process.cwd(), () => process.stdin);
  const named = paths.length > 0 ? logsAt(paths, process.cwd(), () => process.stdin) : [];
  const found = await ownSessions(since, named.length === 0);
  const foundPaths = new Set(found.map(({ file }) => file?.path));
  const others = named.filter(({ file }) => !foundPaths.has(file?.path));
  return [...found, ...others.map((log) => ({ ...log, since }))];
}

/** Null stands for the run record, which is meant when no log is named or piped in. */
export async function logsOrRecord(args: Parameters<typeof logsFor>[0]): Promise<Log[] | null> {
  const isNamed = args.logs?.length || operands(args).length || process.argv.includes("-");
  return isNamed || args.sessions || (await isPipedIn()) ? logsFor(args) : null;
}

const PATIENCE_MS = 2000;

/** A script may leave standard input open, and mean the run record. `-` waits for ever. */
async function isPipedIn(): Promise<boolean> {
  if (process.stdin.isTTY) return false;
  const silence = setTimeout(PATIENCE_MS, undefined, { ref: false });
  await Promise.race([once(process.stdin, "readable"), silence]);
  if (process.stdin.readableLength > 0) return true;
  process.stdin.destroy();
  return false;
}

async function ownSessions(since: Date | undefined, isOnlyInput: boolean): Promise<Log[]> {
  const { sessionLogs } = await import("../workflows/session-logs.js");
  const { logs, byAgent, searched } = await sessionLogs(process.cwd(), {
    home: (await import("node:os")).homedir(),
    env: process.env,
    since,
    warn,
  });
  if (logs.length > 0) {
    const shares = byAgent.map(({ agent, count }) => `${count} of ${agent}`);
    note(`Found ${counted(logs.length, "session")} of this repository: ${shares.join(", ")}.`);
    return logs;
  }
  const when = since ? ` since ${since.toISOString().slice(0, 16).replace("T", " ")} UTC` : "";
  const message = [`Found no session of this repository${when}. ace looked in:`, ...searched];
  if (isOnlyInput) throw new AceError("no-trajectory", message.join("\n  "));
  note(message.join("\n  "));
  return [];
}
