import type { Bullet } from "../playbook/bullet.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { clip, folded, oneLine } from "../text/plain.js";
import type { Change } from "./history.js";

/** A bullet that a person took out, and that is not learned again. */
export interface Rejection extends Bullet {
  by: string | null;
  /** The day, as YYYY-MM-DD. */
  on: string | null;
  why: string | null;
}

export interface Decisions {
  playbook: Pick<ParsedPlaybook, "bullets">;
  /** The rejected file. */
  rejected: Pick<ParsedPlaybook, "bullets">;
  history: { changes: readonly Change[] };
}

export const EMPTY_REJECTED = `# Rejected

ace does not learn these again. Delete one to allow it. Those marked \`kept\` are the other way
round: they stay in the playbook, and refine does not propose to merge or prune them again.
`;

const KEPT = "kept";
const NOTE = /^(by|on|why)=(.*)$/;

/** A bullet for the rejected file. Who, when and why go before the `::`, to outlast a squash. */
export function entryFor(
  bullet: Bullet,
  notes: Pick<Rejection, "by" | "on" | "why">,
  kept = false,
): Bullet {
  const word = (text: string): string =>
    clip(oneLine(text), 300)
      .replace(/[%+]|:(?=:)|\p{C}/gu, (char) => (char === ":" ? "%3A" : encodeURIComponent(char)))
      .replaceAll(" ", "+");
  const words = Object.entries(notes).flatMap(([name, value]) =>
    value ? [`${name}=${word(value)}`] : [],
  );
  return { ...bullet, flags: [...(kept ? [KEPT] : []), ...words] };
}

function readEntry(entry: Bullet): Rejection {
  const notes = new Map(
    entry.flags
      .map((flag) => NOTE.exec(flag)?.slice(1, 3) as [string, string] | undefined)
      .filter((note) => note !== undefined),
  );
  const note = (name: string): string | null =>
    new URLSearchParams(`value=${notes.get(name)?.replaceAll("&", "%26") ?? ""}`).get("value") ||
    null;
  return {
    ...entry,
    flags: entry.flags.filter((flag) => !NOTE.test(flag)),
    by: note("by"),
    on: note("on"),
    why: note("why"),
  };
}

export function describeRejection({ by, on, why }: Rejection): string {
  return oneLine(
    `rejected${by ? ` by ${by}` : ""}${on ? ` on ${on}` : ""}${why ? `: ${why}` : ""}`,
  );
}

export function isKeptEntry({ flags }: Bullet): boolean {
  return flags.includes(KEPT);
}

/** Those in the rejected file, and those last removed by a commit that ace did not make. */
export function rejectionsIn({ playbook, rejected, history }: Decisions): Rejection[] {
  const found = new Map<string, Rejection>();
  for (const { delta, ops, author, date, subject } of history.changes) {
    for (const op of ops) {
      if (op.op === "remove" && op.reason === "reject" && !delta) {
        found.set(op.id, { ...op.bullet, by: author, on: date.slice(0, 10), why: subject });
      } else if (op.op === "remove" || op.op === "add") found.delete(op.id);
      if (op.op !== "add" || delta?.kind !== "edit") continue;
      for (const [id, { text }] of found) if (folded(text) === folded(op.text)) found.delete(id);
    }
  }
  for (const entry of rejected.bullets)
    if (!isKeptEntry(entry)) found.set(entry.id, readEntry(entry));
  for (const { id } of playbook.bullets) found.delete(id);
  return [...found.values()];
}

/** The bullets that refine took or proposed to take, and that a person put back or kept. */
export function keptIn({ rejected, history }: Omit<Decisions, "playbook">): Set<string> {
  const kept = new Set(rejected.bullets.filter(isKeptEntry).map(({ id }) => id));
  const gone = new Set<string>();
  for (const { delta, ops } of history.changes) {
    for (const op of ops) {
      if (op.op === "merge") for (const id of op.from) gone.add(id);
      // A squash may have dropped the trailer that said why a bullet went.
      else if (op.op === "remove" && (op.reason === "prune" || !delta)) gone.add(op.id);
      else if (op.op === "add" && gone.delete(op.id) && !delta) kept.add(op.id);
    }
  }
  return kept;
}
