import { PassThrough } from "node:stream";

/** Input that stays open until it is ended. */
export function openPipe() {
  const items = new PassThrough({ objectMode: true, highWaterMark: 1000 });
  const write = (...some) => {
    for (const item of some) items.write(item);
  };
  return { items, write, end: () => items.end() };
}
