import type { Trajectory } from "../trajectory/trajectory.js";

/** The logs that a coding agent keeps of sessions with a developer at the keyboard. */
const INTERACTIVE = [
  "claude-code-session",
  "claude-export-text",
  "codex-rollout",
  "copilot-cli",
  "cursor-transcript",
  "qwen-code",
  "specstory",
  "gemini-cli",
  "opencode",
  "pi",
  "aider",
  "roo-cline",
];

const QUOTED =
  /(```|""")[\s\S]*?(?:\1|$(?![\s\S]))|<([\w-]{1,30})>[\s\S]{0,20000}?<\/\2>|^(?:>| {4}|\t).*$|["“][^"“”\n]{40,2000}["”]/gm;
// From here on it is somebody else's text, since nothing says where that ends.
const HANDS_OVER =
  /\b(?:issue|ticket|bug report|e-?mail|(?:review|pr) comments?|comment from|message from|customer|reporter|contributor|readme|pasted?|pasting|forward(?:ed|ing)?|(?:this|the|following|ci|build) (?:output|log|error|message|comment|report|page|text))\b[^.\n:]{0,60}(?::(?=\s)|\b(?:says|said|reads|wrote|writes)\b)|^-{3,} ?(?:forwarded|original|begin)/im;
// A question about "this", or a letter's greeting, and then what was pasted below it.
const PASTED_BELOW =
  /(?<=\bthis\b[^\n]{0,200}[?:][ \t]{0,9}\n)[ \t]{0,9}\n|(?<=\S[ \t]{0,9}\n\n)(?:hello|hi|dear|greetings)\b[^\n]{0,40},$|^(?:from|subject): /im;
// So it is from the first line that a program printed.
const PRINTED =
  /^(?:\w*(?:Error|Exception)\b.{0,30}: |(?:error|fatal|warning|panic)(?:\[\w+\])?: |npm (?:ERR!|error|WARN|warn) |Traceback \(|(?:--- )?FAIL|\[?(?:ERROR|WARN|INFO|DEBUG)\b|##\[|\$ \w|\[?\d{4}-\d\d-\d\d[T ]\d\d:|.{0,200}[❌✖✗✘])/m;

/** Anywhere else the user may be a customer, or the text of a stranger's issue. */
export function isUserTrusted({ format, headless }: Trajectory, untrustedUser?: boolean): boolean {
  return untrustedUser === undefined ? INTERACTIVE.includes(format) && !headless : !untrustedUser;
}

/** Parts what a user wrote from what they pasted or quoted. */
export function splitTurn(turn: string): { own: string; pasted: string } {
  const pasted: string[] = [];
  const rest = turn.slice(0, 20_000).replace(QUOTED, (part) => (pasted.push(part) ? "" : part));
  const handover = HANDS_OVER.exec(rest);
  // "Never close an issue: ask first" hands over nothing.
  const opening = rest.slice(0, handover?.index).split(/[.\n]/).at(-1) ?? "";
  const isRule = /\b(?:always|never|from now on|going forward)\b/i.test(opening);
  const end = Math.min(
    handover && !isRule ? handover.index + handover[0].length : rest.length,
    ...[PASTED_BELOW, PRINTED].map((start) => start.exec(rest)?.index ?? rest.length),
  );
  return {
    own: rest.slice(0, end),
    pasted: [...pasted, rest.slice(end), turn.slice(20_000)].join("\n"),
  };
}
