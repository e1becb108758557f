import { RunSplitter } from "./json-runs.js";
import { JsonScanner, type Scanned } from "./json-values.js";
import type { JsonReader } from "./reader.js";
import type { Transcript } from "./transcript.js";

/** Reads lines of JSON into transcripts, and keeps count of what it could not use. */
export class JsonLog {
  readonly splitter: RunSplitter;
  /** Lines of other text among the records. */
  strays = 0;
  /** Where a value began that never closed. It is a fault only if something follows it. */
  cutOffAt: number | undefined;
  private readonly scanner: JsonScanner;
  /** Where the value that is being read began. */
  private line = 0;

  constructor(
    name: string,
    readers: readonly JsonReader[],
    private readonly fault: (line: number, message: string) => void,
  ) {
    this.scanner = new JsonScanner(name);
    this.splitter = new RunSplitter(readers, (why) => fault(this.line, why));
  }

  *push(lines: readonly string[]): Generator<Transcript> {
    for (const line of lines)
      for (const scanned of this.scanner.push(line)) yield* this.take(scanned);
  }

  closesWith(line: string): boolean {
    return this.scanner.closesWith(line);
  }

  *end(): Generator<Transcript> {
    for (const scanned of this.scanner.end()) yield* this.take(scanned);
    yield* this.splitter.flush();
  }

  private *take(scanned: Scanned): Generator<Transcript> {
    if (this.cutOffAt) this.fault(this.cutOffAt, NEVER_ENDS);
    this.cutOffAt = undefined;
    if (scanned.kind === "cut-off") this.cutOffAt = scanned.line;
    else if (scanned.kind === "stray") this.strays++;
    else if (scanned.kind !== "value")
      this.fault(scanned.line, "broken JSON in the value that starts here.");
    else {
      this.line = scanned.line;
      yield* this.splitter.push(scanned.value);
    }
  }
}

export const NEVER_ENDS = "broken JSON: the value that starts here never ends.";
