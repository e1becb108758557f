import { readsAsFailure } from "../content.js";
import type { TextReader } from "../reader.js";
import { Transcript } from "../transcript.js";
import { hasSpeakers } from "./plain-text.js";
import { consumeLines, joined, splitBefore, withoutBlanks } from "./text-blocks.js";

const FORMAT = "plain-text";
const LABEL =
  /^(Question|Thought|Action Input|Action|Observation|Final Answer|Correct answer)(?: (\d{1,4}))?:/;
// Reflexion files each trial's runs under their verdict. LangChain marks where a run starts.
const VERDICT_BANNER = /^-{3,40} BEGIN (CORRECT|INCORRECT|HALTED) AGENTS/;
const TRIAL_BANNER = /^(?:#{20}|BEGIN TRIAL \d|Trial summary:)/;
const CHAIN_START = /^> Entering new \w{0,60} ?chain/;
const CHAIN_END = /^> Finished chain/;

/** Thought, Action and Observation lines, numbered or not. */
export const reactText: TextReader = {
  format: FORMAT,

  opening: /^BEGIN TRIAL \d/,

  claims(lines) {
    const labels = lines.map((line) => (CHAIN_START.test(line) ? "Thought" : labelOf(line)));
    const action = labels.indexOf("Action");
    if (action < 0 || hasSpeakers(lines.slice(0, action))) return false;
    const asked = labels.includes("Question") && labels.includes("Observation");
    return asked || labels.includes("Thought");
  },

  read(all) {
    const lines = withoutBlanks(all).filter((line) => !TRIAL_BANNER.test(line));
    return splitBefore(lines, (line) => VERDICT_BANNER.test(line)).flatMap((section) => {
      const verdict = VERDICT_BANNER.exec(section[0] ?? "")?.[1];
      const body = section.slice(verdict ? 1 : 0);
      const starts = runStarts(body);
      const runs = splitBefore(body, (_, at) => starts.has(at));
      return runs.flatMap((run, at) => {
        if (!run.some(labelOf)) return [];
        const transcript = readRun(run, verdict);
        // A run's prompt stands above its question, below the last label of the run before.
        const above = runs[at - 1] ?? [];
        transcript.prompted(joined(above.slice(above.findLastIndex(labelOf) + 1)));
        return transcript;
      });
    });
  },
};

function labelOf(line: string): string | undefined {
  return LABEL.exec(line)?.[1];
}

/** A page that an observation quotes may say "Question:", but then the step numbers carry on. */
function runStarts(lines: readonly string[]): Set<number> {
  const starts = new Set<number>();
  let nextStep = 1;
  for (const [at, line] of [...lines.entries()].reverse()) {
    const [, label, step] = LABEL.exec(line) ?? [];
    if (CHAIN_START.test(line) || (label === "Question" && nextStep <= 1)) starts.add(at);
    else if (label && label !== "Question") nextStep = Number(step ?? 1);
  }
  return starts;
}

function readRun(lines: readonly string[], banner: string | undefined): Transcript {
  const transcript = new Transcript(FORMAT);
  const opens = (line: string, at: number): boolean => {
    const label = labelOf(line);
    if (label === "Question") return at === 0;
    return label ? label !== "Action Input" : CHAIN_END.test(line);
  };
  let verdict = banner;
  let expected: string | undefined;
  for (const block of splitBefore(lines, opens)) {
    const [first = ""] = block;
    const label = labelOf(first);
    // Below the answer key comes the next run's prompt.
    const own = label === "Correct answer" || CHAIN_END.test(first) ? [first] : block;
    consumeLines(transcript, own);
    const text = joined(own).replace(LABEL, "").trim();
    if (label === "Question") transcript.userTurn(text);
    else if (label === "Correct answer") expected = text;
    else if (label === "Action") transcript.call(callOf(text));
    else if (label === "Observation") {
      const failed = readsAsFailure(text) || text.slice(0, 200).includes("is not a valid tool");
      transcript.result({ output: text, failed });
      verdict ??= /^Answer is (CORRECT|INCORRECT)$/.exec(text)?.[1];
    } else if (label) transcript.say("assistant", text);
    else if (CHAIN_START.test(first)) transcript.say("assistant", joined(block.slice(1)));
    else if (!CHAIN_END.test(first)) transcript.say("system", text);
  }
  if (banner) transcript.consume({ banner });
  if (verdict || expected) {
    const success = verdict ? verdict === "CORRECT" : undefined;
    transcript.trajectory.outcome = { success, status: verdict?.toLowerCase(), expected };
  }
  return transcript;
}

function callOf(action: string): { name: string; input: string } {
  const [, name, input = ""] =
    /^([^\n]{1,100})\nAction Input(?: \d{1,4})?:(.*)$/s.exec(action) ??
    /^([\w.-]{1,100})\[(.*)\]$/s.exec(action) ??
    [];
  return name ? { name, input: input.trim() } : { name: "action", input: action };
}
