import { readsAsFailure } from "../content.js";
import type { TextReader } from "../reader.js";
import { Transcript } from "../transcript.js";

const FORMAT = "plain-text";
const SPEAKER =
  /^(?:\*\*)?(user|human|task|assistant|agent|ai|system|feedback)(?:\*\*)?:(?:\*\*)?\s*/i;
const PROMPT = /^(?:[\w.-]{1,40}@[\w.-]{1,60}:\S{0,200})?[$❯] (?=\S)/;
const ERROR_LINE =
  /^(?:npm (?:ERR!|error)|(?:fatal|error)\b[:[]|\w{0,40}Error:|FAIL)|: (?:command not found|No such file)/im;
// Text with no labels is cut into pieces, so that compaction can keep the ones that matter.
const PIECE_CHARS = 1200;

interface SpeakerTurn {
  speaker: string;
  lines: string[];
}

/** Any other text. It makes what it can of `User:` and `Assistant:` labels and `$` prompts. */
export const plainText: TextReader = {
  format: FORMAT,
  claims: () => true,

  read(lines) {
    const transcript = new Transcript(FORMAT);
    let turn: SpeakerTurn = { speaker: "", lines: [] };
    let size = 0;
    for (const line of lines) {
      const label = SPEAKER.exec(line) ?? PROMPT.exec(line);
      if (label || (turn.speaker === "" && size > PIECE_CHARS)) {
        addTurn(transcript, turn);
        turn = { speaker: label ? (label[1]?.toLowerCase() ?? "$") : "", lines: [] };
        size = 0;
      }
      consumeLine(transcript, line);
      turn.lines.push(line.slice(label?.[0].length).trimEnd());
      size += line.length;
    }
    addTurn(transcript, turn);
    // What stands above the first label is the prompt.
    const first = lines.findIndex((line) => SPEAKER.test(line) || PROMPT.test(line));
    transcript.prompted((first < 0 ? lines : lines.slice(0, first)).join("\n"));
    return transcript;
  },
};

/** Blank lines and trailing spaces come and go as a file is saved, so they identify nothing. */
export function consumeLine(transcript: Transcript, line: string): void {
  if (line.trim()) transcript.consume(line.trimEnd());
}

function addTurn(transcript: Transcript, { speaker, lines }: SpeakerTurn): void {
  const text = lines.filter(Boolean).join("\n");
  if (speaker === "$") {
    const output = lines.slice(1).filter(Boolean).join("\n");
    transcript.call({ name: "shell", input: lines[0] });
    transcript.result({ output, failed: readsAsFailure(output) || ERROR_LINE.test(output) });
  } else if (speaker === "feedback") {
    const earlier = transcript.trajectory.outcome?.feedback;
    transcript.trajectory.outcome = { feedback: earlier ? `${earlier}\n${text}` : text };
  } else if (["user", "human", "task"].includes(speaker)) transcript.userTurn(text);
  else transcript.say(speaker === "system" ? "system" : "assistant", text);
}

export function hasSpeakers(lines: readonly string[]): boolean {
  return lines.some((line) => /^(?:user|human|assistant)$/i.test(SPEAKER.exec(line)?.[1] ?? ""));
}

/** One `User:` line could be part of any banner. With a reply or a command it is a conversation. */
export function isDialogue(lines: readonly string[]): boolean {
  return (
    hasSpeakers(lines) && lines.filter((line) => SPEAKER.test(line) || PROMPT.test(line)).length > 1
  );
}
