/** A piece of a SpecStory file. Every line is in exactly one. */
export interface StoryBlock {
  kind: "speaker" | "rule" | "thought" | "call" | "text";
  lines: string[];
}

/** The oldest files head a reply's later parts with no name. */
export const SPEAKER = /^_\*\*(User|Agent|Assistant|)( - sidechain)?(?: \((.{0,200})\))?\*\*_$/;
const FENCE = /^`{3,20}(?=[^`]{0,300}$)/;
const BARE_CALL = /^(?:<details>)?\s{0,20}(?:<summary>)?Tool use: \*\*/;

/** Cuts lines, none of them blank, into blocks. What a tool printed may look like any of them. */
export function storyBlocks(lines: readonly string[]): StoryBlock[] {
  const endOfCall = callEnds(lines);
  const endOfFence = fenceEnds(lines);
  const endOfThought = finder(lines, (line) => line.endsWith("</think>"));
  const blocks: StoryBlock[] = [];
  /** Whether text goes on the last block. A call with no tags runs until the next block. */
  let isOpen = false;
  let isUsers = true;
  for (let at = 0, end = 0; at < lines.length; at = end + 1) {
    const line = lines[at] ?? "";
    const speaker = SPEAKER.exec(line)?.[1];
    let kind: StoryBlock["kind"] = "text";
    end = at;
    // A rule stands wherever the agent's turn gives way to the user's.
    if (speaker !== undefined && (speaker !== "User" || isUsers || lines[at - 1] === "---")) {
      kind = "speaker";
      isUsers = speaker === "User";
    } else if (line === "---") kind = "rule";
    else if (FENCE.test(line)) end = endOfFence(at);
    else if (!isUsers && line.startsWith("<think>"))
      [kind, end] = ["thought", endOfThought(at) ?? at];
    else if (!isUsers && endOfCall.has(at)) [kind, end] = ["call", endOfCall.get(at) ?? at];
    else if (!isUsers && BARE_CALL.test(line)) kind = "call";
    if (kind !== "text" || !isOpen) blocks.push({ kind, lines: [] });
    for (const each of lines.slice(at, end + 1)) blocks.at(-1)?.lines.push(each);
    isOpen = kind === "text" || (kind === "call" && !endOfCall.has(at));
  }
  return blocks;
}

/** Finds the first line from a place on that passes. Places must not go back, so each is tested once. */
function finder(
  lines: readonly string[],
  passes: (line: string) => boolean,
): (from: number) => number | undefined {
  let at = 0;
  return (from) => {
    at = Math.max(at, from);
    while (at < lines.length && !passes(lines[at] ?? "")) at++;
    return at < lines.length ? at : undefined;
  };
}

/** The last line of each `<tool-use>`, by its first. Output is not escaped, and may hold these tags. */
function callEnds(lines: readonly string[]): Map<number, number> {
  const closes = (line: string): boolean => /^(?:<\/details>)?<\/tool-use>$/.test(line);
  const ends = new Map<number, number>();
  const open: number[] = [];
  let outermost: number | undefined;
  for (const [at, line] of lines.entries()) {
    if (line.startsWith("<tool-use ")) {
      if (open.push(at) === 1) outermost = at;
    } else if (closes(line)) {
      // With one closing tag too many, the earlier one was part of the output.
      const start = open.pop() ?? outermost;
      if (start !== undefined) ends.set(start, at);
    }
  }
  const nextClosing = finder(lines, closes);
  for (const start of open) ends.set(start, nextClosing(start) ?? lines.length - 1);
  return ends;
}

/** The line that closes a fence. People and models leave some open, and those end where they start. */
function fenceEnds(lines: readonly string[]): (opening: number) => number {
  const finders = new Map<string, ReturnType<typeof finder>>();
  return (opening) => {
    const fence = FENCE.exec(lines[opening] ?? "")?.[0] ?? "";
    const next = finders.get(fence) ?? finder(lines, (line) => line.startsWith(fence));
    finders.set(fence, next);
    const end = next(opening + 1);
    if (end === undefined || lines[end] !== fence) return opening;
    const after = lines[end + 1] ?? "---";
    const endsPart = after === "---" || SPEAKER.test(after);
    const holdsTurn = lines.slice(opening, end).some((line) => SPEAKER.test(line));
    const holdsCall = lines.slice(opening, end).some((line) => line.startsWith("<tool-use "));
    return (holdsTurn || holdsCall) && !endsPart ? opening : end;
  };
}
