import { createHash, type Hash } from "node:crypto";
import { recordBytes } from "./record-bytes.js";

/** Adds a raw record to a log's hash, and gives the digest so far. */
export function digestWith(hash: Hash, record: unknown): string {
  hash.update(recordBytes(record));
  return hash.copy().digest("hex").slice(0, 12);
}

/** The lines of a text log. They are not redacted, so only their digests can be had. */
export class RawLines {
  readonly #lines: readonly string[];
  /** Thousands of logs may differ only in their last line, and each asks the same. */
  readonly #cuts = new Map<string, string>();

  constructor(lines: readonly string[]) {
    this.#lines = lines;
  }

  /** The log's digest, had it ended after `length` characters of line number `to`. */
  digestIfCut(to: number, length: number): string {
    const key = `${to} ${length}`;
    const known = this.#cuts.get(key);
    if (known) return known;
    const hash = createHash("sha256");
    for (const line of this.#lines.slice(0, to - 1)) digestWith(hash, line);
    const digest = digestWith(hash, (this.#lines[to - 1] ?? "").slice(0, length));
    this.#cuts.set(key, digest);
    return digest;
  }

  /** Leaves the lines out of a run that is saved, as in the queue. */
  toJSON(): undefined {
    return undefined;
  }
}
