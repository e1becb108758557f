import { isUtf8 } from "node:buffer";
import { pipeline, Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { AceError } from "../errors.js";
import { LIMITS, overSize } from "../limits.js";
import { PAUSE, PIPE_PAUSE_MS, withPauses } from "../streams.js";
import { encodingOf, textIn } from "../text/encoding.js";
import { stripEscapeCodes } from "../text/plain.js";
import { isZstd, unzstd } from "./zstd.js";

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const SAMPLE_BYTES = 1024;
const LEAST_BYTES = 4;
// An archive that is cut off gives what it has, as a log that is cut off does.
const GUNZIP = { chunkSize: 64 * 1024, finishFlush: constants.Z_SYNC_FLUSH };
const [LINE_FEED, RETURN] = [0x0a, 0x0d];

/** Enough of the start to tell what the bytes are, or less from a pipe that pauses, and them all. */
async function opened(bytes: Bytes): Promise<[opening: Buffer, all: AsyncIterable<Uint8Array>]> {
  let [opening, isEnough] = [Buffer.alloc(0), false];
  const mayPause = (): boolean => !isEnough && opening.length >= LEAST_BYTES;
  const chunks = withPauses(bytes, () => (mayPause() ? performance.now() + PIPE_PAUSE_MS : null));
  while (!isEnough) {
    const { value = PAUSE } = await chunks.next();
    if (value !== PAUSE) opening = Buffer.concat([opening, value]);
    isEnough = value === PAUSE || opening.length >= SAMPLE_BYTES;
  }
  async function* all(): AsyncGenerator<Uint8Array> {
    try {
      yield opening;
      for await (const chunk of chunks) if (chunk !== PAUSE) yield chunk;
    } finally {
      await chunks.return(undefined);
    }
  }
  return [opening, all()];
}

/** The bytes of a text, unzipped, and with UTF-16 turned into UTF-8 so that lines can be found. */
export async function* plainBytes(bytes: Bytes, name: string): AsyncGenerator<Uint8Array> {
  const [start, raw] = await opened(bytes);
  try {
    const plain = decompressed(start, raw, name);
    const [opening, all] = plain ? await opened(plain) : [start, raw];
    const encoding = encodingOf(opening);
    const utf16 = encoding.startsWith("utf-16") ? new TextDecoder(encoding) : null;
    for await (const given of all) {
      const chunk = utf16 ? Buffer.from(utf16.decode(given, { stream: true })) : given;
      if (
        given === opening &&
        isBinary(Buffer.from(chunk.subarray(0, 8 * SAMPLE_BYTES)).toString())
      )
        throw new AceError("unknown-format", `${name} is a binary file. A log is text or JSON.`);
      yield chunk;
    }
  } catch (error) {
    if (!(error instanceof Error && "code" in error && String(error.code).startsWith("Z_")))
      throw error;
    throw new AceError("bad-input", `${name} is a damaged gzip file: ${error.message}.`);
  }
}

/** Null if the bytes are not compressed. */
function decompressed(start: Buffer, raw: AsyncIterable<Uint8Array>, name: string): Bytes | null {
  if (isZstd(start)) return unzstd(raw, name);
  if (start[0] !== 0x1f || start[1] !== 0x8b) return null;
  // A failure anywhere in the pipeline is thrown to whoever reads its end.
  return pipeline(Readable.from(raw), createGunzip(GUNZIP), () => undefined);
}

function isBinary(text: string): boolean {
  const sample = stripEscapeCodes(text);
  const odd = sample.match(/[^\P{Cc}\s]/gu)?.length ?? 0;
  return sample.startsWith("%PDF-") || odd > sample.length / 20;
}

/** Cuts `plainBytes` into lines, without endings or colour codes. */
export class LineSplitter {
  private unended: Uint8Array[] = [];
  private unendedBytes = 0;
  private afterReturn = false;

  constructor(private readonly name: string) {}

  /** The lines that this chunk ends. */
  push(given: Uint8Array): string[] {
    const chunk = this.afterReturn && given[0] === LINE_FEED ? given.subarray(1) : given;
    if (given.length > 0) this.afterReturn = given.at(-1) === RETURN;
    const end = Math.max(chunk.lastIndexOf(LINE_FEED), chunk.lastIndexOf(RETURN)) + 1;
    // Only the line that an earlier chunk began is copied.
    const cut = chunk.indexOf(LINE_FEED) + 1 || end;
    const ended =
      end > 0 ? Buffer.concat([...this.unended.splice(0), chunk.subarray(0, cut)]) : null;
    this.unended.push(chunk.subarray(end));
    this.unendedBytes = (ended ? 0 : this.unendedBytes) + chunk.length - end;
    if (this.unendedBytes > LIMITS.documentSize)
      throw overSize(`A line of ${this.name}`, LIMITS.documentSize);
    if (!ended) return [];
    const rest = Buffer.from(chunk.buffer, chunk.byteOffset + cut, end - cut);
    return linesIn(ended).slice(0, -1).concat(linesIn(rest).slice(0, -1));
  }

  /** The line that has no ending yet. */
  peek(): string {
    const [line = ""] = linesIn(Buffer.concat(this.unended));
    // DOS programs end a file with Ctrl-Z.
    return line.endsWith("\x1a") ? line.slice(0, -1) : line;
  }

  /** Takes that line as ended. A line feed that comes next then starts no other. */
  take(): string[] {
    const line = this.peek();
    this.push(Uint8Array.of(RETURN));
    return line ? [line] : [];
  }
}

/** A program may print Windows-1252 into a log that is UTF-8, so each word has its own encoding. */
function linesIn(bytes: Buffer): string[] {
  return decodedLines(bytes).map((line) =>
    stripEscapeCodes(line.startsWith("\ufeff") ? line.slice(1) : line),
  );
}

function decodedLines(bytes: Buffer): string[] {
  const isValid = isUtf8(bytes);
  if (isValid && !bytes.includes(RETURN)) return utf8Lines(bytes);
  const text = isValid
    ? bytes.toString()
    : bytes
        .toString("latin1")
        .replace(/[\x80-\xff]+/g, (run) => textIn(Buffer.from(run, "latin1")));
  return text.split(/\r\n?|\n/);
}

/** One character past ASCII slows the decoding of all the text with it, and doubles its size. */
function utf8Lines(bytes: Buffer): string[] {
  const lines: string[] = [];
  for (let start = 0; start <= bytes.length; ) {
    const feed = bytes.indexOf(LINE_FEED, start);
    const end = feed < 0 ? bytes.length : feed;
    lines.push(bytes.toString("utf8", start, end));
    start = end + 1;
  }
  return lines;
}

/** Decodes a file into lines, a chunk's worth at a time. */
export async function* readLines(bytes: Bytes, name: string): AsyncGenerator<string[]> {
  const lines = new LineSplitter(name);
  for await (const chunk of plainBytes(bytes, name)) yield lines.push(chunk);
  yield lines.take();
}
