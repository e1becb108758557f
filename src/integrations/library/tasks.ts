import { AceError, callUsers } from "../../errors.js";
import type { Agent } from "../../measure/attempt.js";
import { answerIn } from "../../measure/command-agent.js";
import { answerText } from "../../measure/json-answers.js";
import { type Scorer, verdictFor } from "../../measure/score.js";
import { type TaskSet, taskSetOf } from "../../measure/tasks.js";
import type { StoreOptions } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { asObject, asString } from "../../text/json.js";
import type { RunnerOptions } from "../../workflows/measure/runner.js";
import { tasksAt } from "../../workflows/measure/task-file.js";
import { inTrial } from "./in-trial.js";
import type { AgentFunction, EvalOptions, ScoreFunction, Tasks } from "./options.js";
import { asText } from "./recorder.js";

export async function taskSet(tasks: Tasks, name: string, cwd: string): Promise<TaskSet> {
  if (typeof tasks === "string") return tasksAt(tasks, { cwd, stdin: () => [] });
  return taskSetOf(
    tasks.map((task, at) => ({ fields: asObject(task), where: `${name}[${at}]` })),
    name,
    {},
  );
}

/** Fits a program's own functions into the places of `--agent` and `--score`. */
export function agentAndScorer(
  { agent, score }: EvalOptions,
  place: StoreOptions,
): { agent: Agent | undefined; score: RunnerOptions["score"]; functions: string } {
  return {
    agent: agent ? agentOf(agent, place) : undefined,
    score: typeof score === "function" ? scorerOf(score) : (score ?? undefined),
    functions: shortHash(String(agent), String(score)),
  };
}

function agentOf(agent: AgentFunction, place: StoreOptions): Agent {
  return async ({ task, source, repeat: _, ...given }) => {
    const answer = await inTrial(place, { text: given.playbook, source }, () =>
      callUsers("command-failed", "The agent", () => agent(structuredClone(task), given)),
    );
    return answerIn(Array.isArray(answer) ? answerText(answer) : asText(answer));
  };
}

function scorerOf(score: ScoreFunction): Scorer {
  return async (task, output) => {
    const verdict = await callUsers("command-failed", "The score function", () =>
      score(task.whole, output),
    );
    const given = typeof verdict === "object" ? asObject(verdict) : {};
    const mark = typeof verdict === "object" ? (given.correct ?? given.reward) : verdict;
    const feedback = asString(given.feedback);
    if (typeof mark === "boolean") return { correct: mark, feedback };
    if (typeof mark === "number" && mark >= 0 && mark <= 1)
      return { ...verdictFor(mark), feedback };
    throw new AceError(
      "usage",
      "The score function must return true, false, a number from 0 to 1, { correct, feedback } or { reward, feedback }.",
    );
  };
}
