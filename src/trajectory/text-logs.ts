import type { TextReader } from "./reader.js";
import type { Transcript } from "./transcript.js";

/** Cuts text where another program's log opens, as `cat` leaves them, and reads each part. */
export function readText(lines: readonly string[], readers: readonly TextReader[]): Transcript[] {
  const parts: { opener: TextReader | undefined; lines: string[] }[] = [
    { opener: undefined, lines: [] },
  ];
  for (const line of lines) {
    const part = parts.at(-1) as (typeof parts)[number];
    const opener = readers.find(({ opening }) => opening?.test(line));
    // What stands above the first opening is a banner, unless it is a log in its own right.
    const isLog = (): boolean =>
      readers
        .slice(0, -1)
        .some((reader) => reader !== opener && !reader.quotesLogs && reader.claims(part.lines));
    if (opener && opener !== part.opener && (part.opener || isLog()))
      parts.push({ opener, lines: [line] });
    else {
      part.opener ??= opener;
      part.lines.push(line);
    }
  }
  return parts.flatMap(
    (part) =>
      (readers.find((reader) => reader.claims(part.lines)) ?? readers.at(-1))?.read(part.lines) ??
      [],
  );
}
