import { AceError } from "../errors.js";

// A few bytes can stand for a block of 128 KB, so this bounds what one step puts in memory.
const BYTES_AT_A_TIME = 1024;

/** Whether these bytes open a Zstandard frame, or the skippable one that some writers put first. */
export function isZstd(start: Buffer): boolean {
  const magic = start.length >= 4 ? start.readUInt32LE() : 0;
  return magic === 0xfd2fb528 || magic >>> 4 === 0x184d2a5;
}

/** A file that is cut off gives the blocks that it has whole. Node 20 has no Zstandard of its own. */
export async function* unzstd(
  bytes: AsyncIterable<Uint8Array>,
  name: string,
): AsyncGenerator<Uint8Array> {
  const { Decompress, ZstdErrorCode } = await import("fzstd");
  const blocks: Uint8Array[] = [];
  const stream = new Decompress((block) => blocks.push(block));
  const push = (piece: Uint8Array, isLast: boolean): Uint8Array[] => {
    try {
      stream.push(piece, isLast);
    } catch (error) {
      if (!(error instanceof Error)) throw error;
      const isCutOff = isLast && "code" in error && error.code === ZstdErrorCode.UnexpectedEOF;
      if (!isCutOff)
        throw new AceError("bad-input", `${name} is a damaged zstd file: ${error.message}.`);
    }
    return blocks.splice(0);
  };
  for await (const chunk of bytes)
    for (let at = 0; at < chunk.length; at += BYTES_AT_A_TIME)
      yield* push(chunk.subarray(at, at + BYTES_AT_A_TIME), false);
  yield* push(new Uint8Array(), true);
}
