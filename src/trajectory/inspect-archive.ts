import type { Entry, ZipFile } from "yauzl";
import { AceError } from "../errors.js";
import { LIMITS, overSize } from "../limits.js";
import { asObject, parseIfJson } from "../text/json.js";
import type { Bytes } from "./lines.js";

const ZIP = Buffer.from("PK\x03\x04", "latin1");
const FIRST_NAME_AT = 30;
const OPENING_BYTES = FIRST_NAME_AT + 16;
const OWN_NAME = /^(?:_journal\/|samples\/|(?:header|summaries|reductions|results)\.json)/;
const SAMPLE = /^samples\/.{1,1000}_epoch_\d{1,9}\.json$/;
const ZSTD = 93;

/** Turns an Inspect `.eval` archive into a JSON log for each sample. Other bytes pass as they are. */
export async function* unpacked(bytes: Bytes, name: string): AsyncGenerator<Uint8Array> {
  const held: Uint8Array[] = [];
  let size = 0;
  let isArchive: boolean | undefined;
  for await (const chunk of bytes) {
    if (isArchive === false) {
      yield chunk;
      continue;
    }
    held.push(chunk);
    size += chunk.length;
    isArchive ??= opensArchive(Buffer.concat(held, Math.min(size, OPENING_BYTES)), name);
    if (isArchive === false) yield* held.splice(0);
    else if (size > LIMITS.documentSize) throw overSize(name, LIMITS.documentSize);
  }
  yield* isArchive ? logsIn(Buffer.concat(held.splice(0)), name) : held;
}

/** Undefined while there are too few bytes to tell. */
function opensArchive(opening: Buffer, name: string): boolean | undefined {
  if (!opening.subarray(0, ZIP.length).equals(ZIP.subarray(0, opening.length))) return false;
  if (opening.length < OPENING_BYTES) return undefined;
  return name.endsWith(".eval") || OWN_NAME.test(opening.toString("latin1", FIRST_NAME_AT));
}

async function* logsIn(archive: Buffer, name: string): AsyncGenerator<Uint8Array> {
  const { default: yauzl } = await import("yauzl");
  try {
    const zip = await yauzl.fromBufferPromise(archive);
    // A sample that was run or scored again is added under the same name, and the last one counts.
    const entries = new Map<string, Entry>();
    for await (const entry of zip.eachEntry()) entries.set(entry.fileName, entry);
    // The header is written when the evaluation ends.
    const header = entries.get("header.json") ?? entries.get("_journal/start.json");
    const samples = [...entries.values()].filter(({ fileName }) => SAMPLE.test(fileName));
    if (samples.length === 0)
      throw new AceError(
        header ? "no-trajectory" : "unknown-format",
        `${name} is a zip archive with no Inspect sample that ace can read.`,
      );
    const start = header && parseIfJson((await contentOf(zip, header, name)).toString());
    const { task, created } = asObject(asObject(start).eval);
    for (const sample of samples) {
      const content = await contentOf(zip, sample, name);
      yield Buffer.from(`{"eval":${JSON.stringify({ task, created })},"samples":[`);
      yield content;
      yield Buffer.from("]}\n");
    }
  } catch (error) {
    // Neither library gives its errors a code that tells damage from anything else.
    if (error instanceof AceError || !(error instanceof Error)) throw error;
    throw new AceError("bad-input", `${name} is a damaged archive: ${error.message}`);
  }
}

async function contentOf(zip: ZipFile, entry: Entry, name: string): Promise<Buffer> {
  const { compressionMethod, uncompressedSize } = entry;
  if (uncompressedSize > LIMITS.documentSize)
    throw overSize(`An entry of ${name}`, LIMITS.documentSize);
  const isZstd = compressionMethod === ZSTD;
  const stream = await zip.openReadStreamPromise(entry, isZstd ? { decodeFileData: false } : {});
  const stored = Buffer.concat(await stream.toArray());
  if (!isZstd) return stored;
  const { Decompress } = await import("fzstd");
  const parts: Uint8Array[] = [];
  let size = 0;
  new Decompress((part) => {
    size += part.length;
    if (size > uncompressedSize) throw new Error("an entry is larger than it says");
    parts.push(part);
  }).push(stored, true);
  return Buffer.concat(parts);
}
