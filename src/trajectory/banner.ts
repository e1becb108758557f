import { TEXT_READERS } from "./formats.js";
import { isKnown } from "./json-runs.js";
import { JsonScanner, opensJson } from "./json-values.js";
import type { JsonReader } from "./reader.js";
import { isDialogue, plainText } from "./readers/plain-text.js";

const MOST_BANNER_LINES = 1000;
const MOST_BANNER_CHARS = 1_000_000;
const MOST_VALUES = 5;

/** Watches a log that opens with text, for the case that this is only a banner above its JSON. */
export class BannerWatch {
  /** Where the JSON would start, counting from 0. */
  private start: number | undefined;
  private readonly above: string[] = [];
  private size = 0;
  private values = 0;
  private over = false;
  private readonly scanner: JsonScanner;

  constructor(
    name: string,
    private readonly readers: readonly JsonReader[],
  ) {
    this.scanner = new JsonScanner(name);
  }

  /** Returns the banner's length in lines, once a known format shows below it. */
  look(line: string): number | undefined {
    if (this.over) return undefined;
    if (this.start === undefined) {
      const lines = this.above;
      this.size += line.length;
      this.over = lines.push(line) > MOST_BANNER_LINES || this.size > MOST_BANNER_CHARS;
      if (!opensJson(line.slice(0, 200))) return undefined;
      // A log in a text format may well quote some JSON.
      this.over =
        isDialogue(lines) ||
        TEXT_READERS.some((reader) => reader !== plainText && reader.claims(lines));
      if (this.over) return undefined;
      this.start = lines.length - 1;
    }
    for (const scanned of this.scanner.push(line)) {
      if (scanned.kind === "value" && isKnown(scanned.value, this.readers)) return this.start;
      this.over = ++this.values >= MOST_VALUES;
    }
    return undefined;
  }
}
