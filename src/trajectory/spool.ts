import { LIMITS, overSize } from "../limits.js";

const MOST_ON_HEAP = 1_000_000;

/**
 * Gathers text up to the limit for a document. The bulk waits as bytes outside the heap, so that
 * too much of it is refused by name and does not run Node out of memory first.
 */
export class Spool {
  private stored: Buffer[] = [];
  private storedBytes = 0;
  private recent = "";

  /** `name` says what the text is, should it prove too large. */
  constructor(private readonly name: () => string) {}

  add(text: string): void {
    this.recent += text;
    if (this.storedBytes + this.recent.length > LIMITS.documentSize)
      throw overSize(this.name(), LIMITS.documentSize);
    if (this.recent.length < MOST_ON_HEAP) return;
    const bytes = Buffer.from(this.recent);
    this.stored.push(bytes);
    this.storedBytes += bytes.length;
    this.recent = "";
  }

  /** Gives all the text, and is empty again. */
  take(): string {
    const text = this.stored.reduce((whole, bytes) => whole + bytes.toString(), "") + this.recent;
    this.stored = [];
    this.storedBytes = 0;
    this.recent = "";
    return text;
  }
}
