import type { Bullet } from "../playbook/bullet.js";
import { fingerprinted } from "../playbook/fingerprinted.js";
import { sharesWords } from "../text/fingerprint.js";
import { clip, oneLine } from "../text/plain.js";

/** A bullet that a person took out, and that is not learned again. */
export interface Rejection extends Bullet {
  by: string | null;
  /** The day, as YYYY-MM-DD. */
  on: string | null;
  why: string | null;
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

export function readEntry(entry: Bullet): Rejection {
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

/** An entry that loses its text keeps its reason, unless that repeats the text. */
export function fingerprintedEntry(entry: Bullet): Bullet {
  const { by, on, why } = readEntry(entry);
  const notes = { by, on, why: why && !sharesWords(why, entry.text) ? why : null };
  return entryFor(fingerprinted(entry), notes, isKeptEntry(entry));
}

export function describeRejection({ by, on, why }: Rejection): string {
  return oneLine(
    `rejected${by ? ` by ${by}` : ""}${on ? ` on ${on}` : ""}${why ? `: ${why}` : ""}`,
  );
}

export function isKeptEntry({ flags }: Bullet): boolean {
  return flags.includes(KEPT);
}
