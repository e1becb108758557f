import { isAceError } from "../errors.js";
import { type Sampling, samplingEnv } from "../model/model.js";
import { type CommandOptions, runUserCommand } from "../system/run-program.js";
import { asObject } from "../text/json.js";
import { stripEscapeCodes } from "../text/plain.js";
import { readRuns } from "../trajectory/read.js";
import { isDialogue, plainText } from "../trajectory/readers/plain-text.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import type { Agent, Answer } from "./attempt.js";
import { answerText, parseKeepingDigits } from "./json-answers.js";
import { withPlaybookOnTrial } from "./on-trial.js";

/** Any program. It reads the task as JSON, and prints an answer or a log. */
export function commandAgent(
  command: string,
  playbookName: string,
  options: Omit<CommandOptions, "label">,
  sampling: Sampling,
): Agent {
  return async ({ task, playbook: text, source, reflection, repeat }) => {
    const input = `${JSON.stringify({ ...task, ...(reflection && { reflection }) })}\n`;
    const printed = await withPlaybookOnTrial(playbookName, { text, source }, (env) =>
      runUserCommand(command, {
        ...options,
        label: "The agent",
        input,
        env: { ...options.env, ...samplingEnv(sampling, repeat), ...env },
      }),
    );
    return answerIn(stripEscapeCodes(printed));
  };
}

/** In a log, the answer is the agent's last message, unless there is an `answer` field. */
export async function answerIn(printed: string): Promise<Answer> {
  const { answer, used } = asObject(parseKeepingDigits(printed.trim()));
  const trajectory = await logIn(printed);
  const last = trajectory?.steps.findLast(
    (step) => step.type === "message" && step.role === "assistant" && !step.agent,
  );
  if (trajectory) {
    const said = last?.type === "message" ? last.text : "";
    return { output: answer === undefined ? said : answerText(answer), trajectory };
  }
  const output = answer === undefined ? printed : answerText(answer);
  const steps: Trajectory["steps"] = [{ type: "message", role: "assistant", text: output }];
  const cited = Array.isArray(used) ? used.map(String) : undefined;
  return { output, trajectory: { format: "ace", steps, used: cited } };
}

async function logIn(printed: string): Promise<Trajectory | undefined> {
  // Most of what a program may print is no log, and that is no fault: it is the answer.
  const passOver = (): void => undefined;
  const log = { name: "the agent's output", bytes: () => [Buffer.from(printed)] };
  let found: Trajectory | undefined;
  try {
    for await (const { trajectory } of readRuns(log, { warn: passOver, fault: passOver })) {
      if (!found || !trajectory.agent) found = trajectory;
    }
  } catch (error) {
    const codes = ["no-trajectory", "unknown-format", "bad-input"] as const;
    if (!codes.some((code) => isAceError(error, code))) throw error;
  }
  const isJustText = found?.format === plainText.format && !isDialogue(printed.split("\n"));
  return isJustText || !found?.steps.length ? undefined : found;
}
