import { counted } from "../text/plain.js";
import { countToolBlocks } from "./tool-blocks.js";
import type { Step } from "./trajectory.js";
import type { Transcript } from "./transcript.js";

const CALL_IN_TEXT =
  /^[ \t]{0,20}<(?:tool_call>|tool_use>|function_calls>|function=|invoke name=)/m;
// A log that was cut at its start may well open with a result or two.
const MANY = 3;
const ADVICE = "ace may be misreading this log: see what it read with `ace parse`.";

/** Gathers the signs that a log is in a variant of its format that the reader does not know. */
export class Misreads {
  private untaken = 0;
  private withoutCall = 0;
  private nameless = 0;

  /** Compares what a reader made with the raw records that it was given, and passes it on. */
  check(read: Transcript | Transcript[], raw?: unknown): Transcript[] {
    const transcripts = [read].flat();
    let taken = 0;
    for (const { trajectory, knownSource, resultsAlone } of transcripts) {
      const calls = trajectory.steps.filter((step) => step.type === "tool");
      taken += calls.length;
      const logged = calls.filter((step) => step.input || !resultsAlone.has(step));
      const lone = calls.length - logged.length;
      if (lone >= MANY || (lone > 1 && lone >= logged.length)) this.withoutCall += lone;
      // In ace's own format a name is optional.
      if (trajectory.format !== "ace" && !knownSource)
        this.nameless += logged.filter(({ name }) => name === "tool").length;
    }
    if (taken === 0)
      this.untaken +=
        countToolBlocks(raw) ||
        transcripts.flatMap(({ trajectory }) => trajectory.steps).filter(spellsOutCall).length;
    return transcripts;
  }

  warnings(): string[] {
    const { untaken, withoutCall, nameless } = this;
    return [
      untaken > 0 &&
        `no call was read from ${counted(untaken, "block")} with the look of a tool call or result.`,
      withoutCall > 0 && `${withoutCall} tool results have no call.`,
      nameless > 0 && `no tool is named in ${counted(nameless, "call")}.`,
    ].flatMap((sign) => (sign ? `${sign} ${ADVICE}` : []));
  }
}

function spellsOutCall(step: Step): boolean {
  return step.type === "message" && step.role === "assistant" && CALL_IN_TEXT.test(step.text);
}
