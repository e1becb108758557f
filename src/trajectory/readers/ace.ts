import { AceError } from "../../errors.js";
import { describeIssue, FIRST_ISSUE, isObject } from "../../text/json.js";
import { stripEscapeCodes } from "../../text/plain.js";
import { textOf, toolInput } from "../content.js";
import type { DocumentReader } from "../reader.js";
import { type TrajectoryInput, trajectorySchema } from "../schema.js";
import type { Step } from "../trajectory.js";
import { checkOf, Transcript } from "../transcript.js";

export const ace: DocumentReader = {
  format: "ace",

  claims({ format, task, steps }) {
    if (format === "ace" || steps === undefined)
      return format === "ace" || typeof task === "string";
    const isStep = (step: unknown): boolean =>
      isObject(step) && (step.type === "message" || step.type === "tool");
    return Array.isArray(steps) && (steps.length === 0 || steps.some(isStep));
  },

  read(document) {
    const parsed = trajectorySchema.safeParse(withoutNulls(document), FIRST_ISSUE);
    if (!parsed.success) {
      throw new AceError("bad-input", `not a valid trajectory: ${describeIssue(parsed.error)}.`);
    }
    const { task, agent, steps = [], outcome, used, source, headless } = parsed.data;
    const { shown, withheld, holdoutKey } = parsed.data;
    const isUnchanged = source?.check === checkOf(document);
    const transcript = new Transcript((isUnchanged && parsed.data.format) || "ace");
    transcript.knownSource = source && (isUnchanged ? source : { id: source.id });
    transcript.family = source?.family;
    // The outcome goes last, so that a run that is written again as it grows keeps its opening.
    const {
      steps: rawSteps,
      outcome: rawOutcome,
      used: rawUsed,
      format: _,
      source: __,
      ...opening
    } = document;
    transcript.consume(opening);
    steps.forEach((step, at) => {
      transcript.consume((rawSteps as unknown[])[at]);
      transcript.add(readStep(step));
    });
    if (outcome || used) transcript.consume({ outcome: rawOutcome, used: rawUsed });
    transcript.describe(parsed.data);
    for (const text of [
      task,
      ...steps.map(
        (step) => step.type === "message" && step.role !== "assistant" && step.role && step.text,
      ),
    ])
      transcript.prompted(text || "");
    const expected = outcome?.expected === undefined ? undefined : textOf(outcome.expected);
    Object.assign(transcript.trajectory, {
      task,
      agent,
      outcome: outcome && { ...outcome, expected },
      used,
      ...(shown && { shown }),
      ...(withheld && { withheld }),
      ...(holdoutKey && { holdoutKey }),
      ...(headless && { headless }),
    });
    return transcript;
  },
};

function readStep(step: NonNullable<TrajectoryInput["steps"]>[number]): Step {
  if (step.type === "message") {
    return {
      type: "message",
      role: step.role ?? "assistant",
      text: stripEscapeCodes(step.text ?? ""),
      agent: step.agent,
    };
  }
  const { name = "tool", input, output, failed, unfinished, cwd, agent } = step;
  const result = output === undefined ? undefined : stripEscapeCodes(textOf(output));
  return {
    type: "tool",
    name,
    input: toolInput(name, input),
    output: result,
    failed: failed ?? (unfinished ? undefined : false),
    unfinished,
    ...(cwd && { cwd }),
    agent,
  };
}

/** Many languages write null for a field that is not set. A call's own data is left alone. */
function withoutNulls(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withoutNulls);
  if (!isObject(value)) return value;
  const fields = Object.entries(value).filter(([, field]) => field !== null);
  return Object.fromEntries(
    fields.map(([key, field]) => [
      key,
      key === "steps" || key === "outcome" ? withoutNulls(field) : field,
    ]),
  );
}
