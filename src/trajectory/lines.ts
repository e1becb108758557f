import { pipeline, Readable } from "node:stream";
import { constants, createGunzip } from "node:zlib";
import { AceError } from "../errors.js";
import { decodeLeniently, utf16Of } from "../text/encoding.js";
import { stripEscapeCodes } from "../text/plain.js";
import { Spool } from "./spool.js";

export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

const SAMPLE_BYTES = 1024;
// An archive that is cut off gives what it has, as a log that is cut off does.
const GUNZIP = { chunkSize: 64 * 1024, finishFlush: constants.Z_SYNC_FLUSH };

/** The same bytes, with enough in the first chunk to tell what they are. */
async function* withWholeOpening(bytes: Bytes): AsyncGenerator<Uint8Array> {
  let opening: Uint8Array | null = new Uint8Array();
  for await (const chunk of bytes) {
    if (opening === null) yield chunk;
    else {
      opening = Buffer.concat([opening, chunk]);
      if (opening.length < SAMPLE_BYTES) continue;
      yield opening;
      opening = null;
    }
  }
  if (opening?.length) yield opening;
}

/** Gzip is told by its first bytes, so it may come through a pipe or under any name. */
async function* unzipped(bytes: Bytes, name: string): AsyncGenerator<Uint8Array> {
  const chunks = withWholeOpening(bytes);
  const { value: first } = await chunks.next();
  if (!first) return;
  const all = (async function* (): AsyncGenerator<Uint8Array> {
    yield first;
    yield* chunks;
  })();
  if (first[0] !== 0x1f || first[1] !== 0x8b) return yield* all;
  try {
    // A failure anywhere in the pipeline is thrown to whoever reads its end.
    yield* withWholeOpening(pipeline(Readable.from(all), createGunzip(GUNZIP), () => undefined));
  } catch (error) {
    if (!(error instanceof Error && "code" in error && String(error.code).startsWith("Z_")))
      throw error;
    throw new AceError("bad-input", `${name} is a damaged gzip file: ${error.message}.`);
  }
}

/** Turns chunks into text. A character that a chunk cuts in two waits for the next. */
function decoderFor(opening: Uint8Array): (chunk?: Uint8Array) => string {
  const utf16 = utf16Of(opening);
  if (utf16) {
    const decoder = new TextDecoder(utf16);
    return (chunk) => decoder.decode(chunk, { stream: chunk !== undefined });
  }
  let held = Buffer.alloc(0);
  return (chunk) => {
    const bytes = Buffer.concat(chunk ? [held, chunk] : [held]);
    const lead = chunk ? bytes.subarray(-3).findLastIndex((byte) => byte >= 0xc0) : -1;
    const end = lead < 0 ? bytes.length : Math.max(0, bytes.length - 3) + lead;
    held = bytes.subarray(end);
    return decodeLeniently(bytes.subarray(0, end));
  };
}

function isBinary(text: string): boolean {
  const sample = stripEscapeCodes(text.slice(0, 8 * SAMPLE_BYTES));
  const odd = sample.match(/[^\P{Cc}\s]/gu)?.length ?? 0;
  return sample.startsWith("%PDF-") || odd > sample.length / 20;
}

function cleanLine(line: string): string {
  return stripEscapeCodes(line.startsWith("\ufeff") ? line.slice(1) : line);
}

/** Decodes a log into lines, a chunk's worth at a time, without endings or colour codes. */
export async function* readLines(bytes: Bytes, name: string): AsyncGenerator<string[]> {
  let decode: ReturnType<typeof decoderFor> | undefined;
  const partial = new Spool(() => `A line of ${name}`);
  let afterReturn = false;
  for await (const chunk of unzipped(bytes, name)) {
    const first = decode === undefined;
    decode ??= decoderFor(chunk);
    const text = decode(chunk);
    if (first && isBinary(text))
      throw new AceError("unknown-format", `${name} is a binary file. A log is text or JSON.`);
    const rest = afterReturn && text.startsWith("\n") ? text.slice(1) : text;
    const lines = rest.split(rest.includes("\r") ? /\r\n?|\n/ : "\n");
    afterReturn = text.endsWith("\r");
    const unended = lines.pop() ?? "";
    if (lines[0] !== undefined) {
      partial.add(lines[0]);
      lines[0] = partial.take();
      yield lines.map(cleanLine);
    }
    partial.add(unended);
  }
  partial.add(decode?.() ?? "");
  const last = partial.take();
  // DOS programs end a file with Ctrl-Z.
  if (last) yield [cleanLine(last.endsWith("\x1a") ? last.slice(0, -1) : last)];
}
