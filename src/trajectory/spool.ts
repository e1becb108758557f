import { LIMITS, overSize } from "../limits.js";

const MOST_CHARS = 1_000_000;
const MOST_PIECES = 2000;

/**
 * Gathers text up to the limit for a document. The bulk waits as bytes outside the heap, so that
 * too much of it is refused by name and does not run Node out of memory first.
 */
export class Spool {
  private stored: Buffer[] = [];
  private storedBytes = 0;
  private pieces: string[] = [];
  private chars = 0;

  /** `name` says what the text is, should it prove too large. */
  constructor(private readonly name: () => string) {}

  add(text: string): void {
    this.pieces.push(text);
    this.chars += text.length;
    if (this.storedBytes + this.chars > LIMITS.documentSize)
      throw overSize(this.name(), LIMITS.documentSize);
    if (this.chars < MOST_CHARS && this.pieces.length < MOST_PIECES) return;
    const bytes = Buffer.from(this.pieces.splice(0).join(""));
    this.chars = 0;
    this.stored.push(bytes);
    this.storedBytes += bytes.length;
  }

  peek(): string {
    return (
      this.stored.reduce((whole, bytes) => whole + bytes.toString(), "") + this.pieces.join("")
    );
  }

  /** Gives all the text, and is empty again. */
  take(): string {
    const text = this.peek();
    [this.stored, this.storedBytes, this.pieces, this.chars] = [[], 0, [], 0];
    return text;
  }
}
