import { isAceError, isExpected } from "../errors.js";
import { citedIds } from "../learn/run-to-reflect.js";
import { isGeneralFault } from "../model/faults.js";
import { ID_PATTERN } from "../playbook/bullet.js";
import type { Outcome, Trajectory } from "../trajectory/trajectory.js";
import type { Trial } from "./on-trial.js";
import { type Scorer, type Verdict, verdictFor } from "./score.js";
import type { ParsedTask } from "./tasks.js";

interface Assignment {
  task: ParsedTask["open"];
  /** The rendered playbook, or what a baseline puts in its place. */
  playbook: string;
  source?: Trial["source"];
  /** For a retry: what was made of the wrong answer. */
  reflection?: string;
  /** How many times the task has been run with this playbook already. It is added to the seed. */
  repeat?: number;
}

export interface Answer {
  output: string;
  /** How the agent got there, if it says. */
  trajectory?: Trajectory;
}

/** The Generator. */
export type Agent = (assignment: Assignment) => Promise<Answer>;

export interface Attempt extends Verdict {
  output: string;
  /** The ids of the bullets that the agent cited. */
  used: string[];
  /** A crash or a time-out. It is this task's failure, and teaches nothing. */
  error?: string;
  trajectory?: Trajectory;
}

const ID = new RegExp(ID_PATTERN, "gu");
// With each id put down to a NUL: a list of them, its brackets, and a word that leads up to it.
const CITATION =
  / ?\(?(?:\b(?:see|per|used|using|cit(?:ed|ing)|sources?|lessons?|bullets?)(?: used)?:? ?)?\[?\0(?:\]?[,;]? ?\[?\0)*\]?\)?/gi;

export async function attempt(
  task: ParsedTask,
  given: Omit<Assignment, "task">,
  { agent, scorer }: { agent: Agent; scorer: Scorer },
): Promise<Attempt> {
  try {
    const answer = await agent({ task: task.open, ...given });
    const said = answer.trajectory ?? {
      format: "ace",
      steps: [{ type: "message", role: "assistant", text: answer.output }],
    };
    const isBullet = (id: string): boolean => given.playbook.includes(`[${id}] `);
    const used = citedIds(said).filter(isBullet);
    const output = withoutCitations(answer.output, isBullet);
    const verdict = await scorer(task, output);
    // A lesson or a vote drawn from it would rest on a guess, so it leaves no trajectory.
    if (verdict.ambiguous) return { output, correct: false, ambiguous: verdict.ambiguous, used };
    const { correct, reward } = verdict.correct === null ? verdictIn(said.outcome) : verdict;
    const feedback =
      [said.outcome?.feedback, verdict.feedback].filter(Boolean).join("\n") || undefined;
    // An answer that is partly right is no failure, and casts no vote against a bullet.
    const judged = reward === undefined ? { success: correct ?? undefined } : { reward };
    const outcome = { status: said.outcome?.status, ...judged, feedback };
    const trajectory = { ...said, task: said.task ?? task.question, used, outcome };
    return { output, correct, reward, feedback, used, trajectory };
  } catch (error) {
    if (!isExpected(error) || isGeneralFault(error) || isAceError(error, "usage")) throw error;
    return { output: "", correct: false, used: [], error: error.message };
  }
}

function verdictIn({ success, reward }: Outcome = {}): Verdict {
  if (success === undefined && reward !== undefined) return verdictFor(reward);
  return { correct: success ?? null };
}

/** The playbook asks for citations, so they are no part of the answer. */
function withoutCitations(output: string, isBullet: (id: string) => boolean): string {
  const marked = output.replace(ID, (id) => (isBullet(id) ? "\0" : id));
  return marked.replace(CITATION, "").trim();
}
