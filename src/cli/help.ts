import yargs, { type Argv } from "yargs";
import { wrapLine } from "../text/plain.js";

/** Adds one command to a parser. */
export type Register = (program: Argv) => void;

const OPENING = [
  "ace <command>",
  "",
  "Turns agent logs into a playbook of lessons, kept in Git. New here? Run `ace setup`.",
];

const CLOSING = [
  "Examples:",
  "  ace learn --sessions              # learn from your coding agents' sessions here",
  "  cat session.jsonl | ace learn     # commit what a run teaches",
  "  ace render > lessons.txt          # put it in your agent's prompt",
  "  ace show mis-48213907             # why is this bullet here?",
  "",
  "`ace <command> --help` has options and examples. `ace --version` gives the version.",
];

const LEAST_SUMMARY_WIDTH = 20;

/** The first page of help. yargs can put options under headings, but not commands. */
export function describeCommands(
  groups: Record<string, readonly Register[]>,
  width: number,
): string[] {
  const listed = Object.entries(groups).map(([title, some]) => ({ title, rows: rowsOf(some) }));
  const column = listed
    .flatMap(({ rows }) => rows)
    .reduce((widest, { usage }) => Math.max(widest, usage.length + 2), 0);
  const room = Math.max(LEAST_SUMMARY_WIDTH, width - column);
  const body = listed.flatMap(({ title, rows }) => [
    title,
    ...rows.flatMap(({ usage, summary }) =>
      wrapLine(summary, room).map((line, at) => (at === 0 ? usage : "").padEnd(column) + line),
    ),
    "",
  ]);
  return [...OPENING, "", ...body, ...CLOSING];
}

/** What each command tells a parser about itself. */
function rowsOf(commands: readonly Register[]): { usage: string; summary: string }[] {
  const rows: { usage: string; summary: string }[] = [];
  const listener = Object.assign(yargs(), {
    command: (usage: string, summary: string) => rows.push({ usage: `  ace ${usage}`, summary }),
  });
  for (const register of commands) register(listener);
  return rows;
}
