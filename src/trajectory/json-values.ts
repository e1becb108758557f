import { overNesting } from "../limits.js";
import { closingQuote, parseIfJson, parseScanned, scanJson } from "../text/json.js";
import { Spool } from "./spool.js";

/** A JSON value, or a stretch that is not one. `line` is where it starts. */
export type Scanned =
  | { kind: "value"; line: number; value: unknown }
  | { kind: "broken" | "cut-off" | "stray"; line: number };

// A longer line is measured against the limit for a document before it is parsed.
const LONGEST_TRIED = 10_000_000;

/** Finds top-level values in lines of text: one to a line, pretty-printed, or run together. */
export class JsonScanner {
  /** The lines so far of the value that is still open. */
  private readonly pending = new Spool(() => `The JSON at ${this.name}:${this.firstLine}`);
  private firstLine = 0;
  private depth = 0;
  /** Whether those lines end where another value may stand. */
  private awaitsValue = false;
  private line = 0;
  /** After a fault, indented lines are the inside of the broken value, and no records. */
  private recovering = false;

  constructor(private readonly name: string) {}

  push(text: string): Iterable<Scanned> {
    // Most lines are one whole record, and need no scan.
    const mayBeWhole = this.depth === 0 && text[0] === "{" && text.endsWith("}");
    const value = mayBeWhole && text.length < LONGEST_TRIED ? parseIfJson(text) : undefined;
    if (value === undefined) return this.scan(text);
    this.recovering = false;
    return [{ kind: "value", line: ++this.line, value }];
  }

  private *scan(text: string): Generator<Scanned> {
    const opensRecord = text[0] === "{" || text[0] === "[";
    // A record that was cut short would otherwise swallow the whole stream below it.
    while (opensRecord && this.depth > 0 && !this.awaitsValue)
      yield* this.recover("broken", this.pending.take());
    this.line++;
    if (this.recovering && !opensRecord) return;
    this.recovering = false;
    for (let at = 0; ; ) {
      if (this.depth > 0) this.pending.add("\n");
      else {
        at = indexOfPattern(/[^\s,\ufeff]/g, text, at);
        if (at < 0) return;
        if (!opensJson(text.slice(at, at + 200))) return yield { kind: "stray", line: this.line };
        this.firstLine = this.line;
      }
      const scan = scanJson(text, at, this.depth);
      if (scan.state === "too-deep") throw overNesting(`${this.name}:${this.line}: the JSON`);
      this.pending.add(text.slice(at, scan.state === "closed" ? scan.end : undefined));
      if (scan.state === "open") {
        this.depth = scan.depth;
        const last = text.trimEnd().at(-1);
        if (last) this.awaitsValue = "[,:".includes(last);
        return;
      }
      const json = this.pending.take();
      if (scan.state !== "closed") return yield* this.recover("cut-off", json);
      const value = parseAsWritten(json);
      if (value === undefined) return yield* this.recover("broken", json);
      this.depth = 0;
      yield { kind: "value", line: this.firstLine, value };
      at = scan.end;
    }
  }

  /** Whether this text, as the next line, would end with the end of a value. */
  closesWith(text: string): boolean {
    for (let [at, depth] = [0, this.depth]; ; depth = 0) {
      if (depth === 0) at = indexOfPattern(/[^\s,]|$/g, text, at);
      if (depth === 0 && !opensJson(text.slice(at, at + 200))) return false;
      const scan = scanJson(text, at, depth);
      if (scan.state !== "closed") return false;
      if (text.slice(scan.end).trim() === "") return true;
      at = scan.end;
    }
  }

  *end(): Generator<Scanned> {
    while (this.depth > 0) yield* this.recover("cut-off", this.pending.take());
  }

  /** One broken line must not take the good ones after it along, so those are read again. */
  private *recover(kind: "broken" | "cut-off", json: string): Generator<Scanned> {
    this.line = this.firstLine;
    this.depth = 0;
    this.recovering = true;
    yield { kind, line: this.line };
    for (const text of json.split("\n").slice(1)) yield* this.push(text);
  }
}

/**
 * Python writes NaN and Infinity, and people leave a last comma. Nothing that is missing is made
 * up.
 */
function parseAsWritten(text: string): unknown {
  const strict = parseScanned(text);
  if (strict !== undefined) return strict;
  let mended = "";
  for (let at = 0; at < text.length; ) {
    const opening = indexOfPattern(/"|$/g, text, at);
    const end = opening < text.length ? closingQuote(text, opening) + 1 || text.length : opening;
    mended +=
      text
        .slice(at, opening)
        .replace(/NaN|-?Infinity/g, "null")
        .replace(/,(?=\s{0,200}[}\]])/g, "") + text.slice(opening, end);
    at = end;
  }
  return parseScanned(mended);
}

/** Tells JSON from a log line such as `[12:00:01] started`. */
export function opensJson(text: string): boolean {
  return /^\s*(?:\{\s*(?:["'}]|\w+\s*:|$)|\[\s*(?:[{["\]]|$))/.test(text);
}

function indexOfPattern(pattern: RegExp, text: string, from: number): number {
  pattern.lastIndex = from;
  return pattern.exec(text)?.index ?? -1;
}
