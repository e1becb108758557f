import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

/** A plain file's bytes. A stream would wait for another thread to open, read and close it. */
export async function* fileBytes(path: string, chunkBytes: number): AsyncGenerator<Uint8Array> {
  const descriptor = openSync(path, "r");
  try {
    for (;;) {
      const chunk = Buffer.allocUnsafe(chunkBytes);
      const length = readSync(descriptor, chunk);
      if (length === 0) return;
      yield chunk.subarray(0, length);
      // Signals, timers and a model's replies must get their turn.
      await setImmediate();
    }
  } finally {
    closeSync(descriptor);
  }
}
