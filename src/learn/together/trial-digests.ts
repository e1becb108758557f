import { clip, clipMiddle, counted, oneLine } from "../../text/plain.js";
import { isUsersWords, type Step, succeeded } from "../../trajectory/trajectory.js";
import { compact } from "../compact.js";
import type { BatchRun } from "./batch-run.js";
import { indented } from "./excerpts.js";
import { headingOf } from "./run-digest.js";

/** A run that is shown for its outcome. */
export interface ShownTrial {
  run: BatchRun;
  /** What the heading says of it. */
  note: string;
  /** The first step that is shown. */
  from: number;
  chars: number;
}

const CHARS = { failed: 4500, passed: 3000, alone: 3000, policy: 12_000, tools: 2000 };
const MOST_FAILED = 2;

/** Of one task's runs: those that failed, beside one that passed, and those that have feedback. */
export function trialsOf(runs: readonly BatchRun[]): ShownTrial[] {
  const passed = runs.filter(({ trajectory }) => succeeded(trajectory.outcome) === true);
  const judged = runs.filter(({ trajectory: { outcome } }) =>
    succeeded(outcome) === false
      ? passed.length > 0 || outcome?.feedback || outcome?.expected
      : outcome?.feedback,
  );
  const wayOf = (run: BatchRun): string =>
    [run.trajectory.outcome?.feedback, ...callsOf(run).map(({ call }) => call)].join("\n");
  const distinct = [...new Map(judged.map((run) => [wayOf(run), run])).values()];
  const failed = distinct
    .filter(({ trajectory }) => succeeded(trajectory.outcome) === false)
    .slice(0, MOST_FAILED);
  const alone = (run: BatchRun): ShownTrial => ({ run, note: "", from: 0, chars: CHARS.alone });
  const others = distinct
    .filter(({ trajectory }) => succeeded(trajectory.outcome) !== false)
    .slice(0, MOST_FAILED);
  const [first] = failed;
  const [twin] = first ? passed.toSorted((a, b) => alike(first, b) - alike(first, a)) : [];
  if (!first || !twin) return [...failed, ...others].map(alone);
  const beside = (run: BatchRun, other: BatchRun, verdict: "failed" | "passed"): ShownTrial => {
    const same = alike(run, other);
    const start = same > 0 ? `, after ${counted(same, "call")} that both made` : "";
    const note = `: ${verdict} at the same task as ${other.label}${start}`;
    return { run, note, from: partsAt(run, same), chars: CHARS[verdict] };
  };
  return [
    ...failed.map((run) => beside(run, twin, "failed")),
    beside(twin, first, "passed"),
    ...others.filter((run) => run !== twin).map(alone),
  ];
}

function callsOf({ trajectory }: BatchRun): { call: string; at: number }[] {
  return trajectory.steps.flatMap((step, at) =>
    step.type === "tool" ? { call: `${step.name} ${step.input.replace(/\s/g, "")}`, at } : [],
  );
}

/** How many calls both runs open with. Their words differ from the start, and so say nothing. */
function alike(a: BatchRun, b: BatchRun): number {
  const [own, others] = [callsOf(a), callsOf(b)];
  const differs = own.findIndex(({ call }, at) => call !== others[at]?.call);
  return differs < 0 ? own.length : differs;
}

/** From the last call that both made, since what it returned is what they acted on. */
function partsAt(run: BatchRun, same: number): number {
  return callsOf(run)[same - 1]?.at ?? 0;
}

function isPolicy(step: Step): step is Step & { type: "message" } {
  return step.type === "message" && step.role === "system";
}

/** What the agent was given before the task, which other runs may have been given too. */
export function givenTo({ trajectory: { steps, tools } }: BatchRun): string {
  const policy = steps.flatMap((step) => (isPolicy(step) ? step.text : [])).join("\n");
  const lines = clipMiddle(policy, CHARS.policy).split(/[\r\n]+/);
  return [
    ...(policy ? [`SYSTEM:\n${indented(lines)}`] : []),
    ...(tools ? [`TOOLS: ${clip(oneLine(tools.join(", ")), CHARS.tools)}`] : []),
  ].join("\n");
}

/** `isShared` says that the call has its policy and its tools already. */
export function describeTrial({ run, note, from, chars }: ShownTrial, isShared: boolean): string {
  const { trajectory, firstNew, isTrusted } = run;
  const isShown = (step: Step, at: number): boolean =>
    isPolicy(step) ? !isShared : at >= from || (isTrusted && isUsersWords(step));
  const shown = {
    ...trajectory,
    steps: trajectory.steps.filter(isShown),
    ...(isShared && { tools: undefined }),
  };
  const skipped = trajectory.steps.slice(0, firstNew).filter(isShown).length;
  const log = compact({ ...run, trajectory: shown, firstNew: skipped }, chars);
  return `${headingOf(run, note)}\n${indented(log.split("\n"))}`;
}
