import { largest } from "../../lists.js";
import { describeScore, percent } from "../../measure/statistics.js";
import { METHOD_NAMES, type TaskName } from "../../measure/training.js";
import type { Ambiguity, Crash } from "../../measure/verdicts.js";
import type { HintOptions } from "../../system/hint.js";
import { clip, oneLine } from "../../text/plain.js";
import type { Comparison } from "../../workflows/measure/compare.js";
import type { EvalReport } from "../../workflows/measure/evaluate.js";
import type { TaskResult } from "../../workflows/measure/evaluator.js";
import { describeComparison } from "./comparison.js";
import { describeUsage } from "./learn.js";
import { lines, paint } from "./style.js";

const MOST_WRONG_SHOWN = 10;

export function describeGenerator(model: string | null): string {
  return model
    ? `Answering with ${model}, which will see the tasks and the playbook.`
    : "Answering with your agent.";
}

export function describeRewriter(model: string): string {
  return `Rewriting with ${model}, which will see the redacted attempts.`;
}

export function taskLine(mark: string, { id, question }: TaskName): string {
  return `  ${mark} ${id}: ${clip(oneLine(question), 80)}`;
}

export function describeCrashes(crashes: readonly Crash[], side = ""): string[] {
  if (crashes.length === 0) return [];
  const causes = [...new Set(crashes.map(({ error }) => error))].map((cause) => {
    const ids = new Set(
      crashes
        .filter(({ error }) => error === cause)
        .map(({ id, heldOut }) => (heldOut ? `held-out ${id}` : id)),
    );
    return `  ${paint.yellow("!")} ${[...ids].join(", ")}: ${oneLine(cause)}`;
  });
  return [`Crashed or ran out of time${side}, and counted as wrong:`, ...causes, ""];
}

export function describeAmbiguous(all: readonly Ambiguity[], side = ""): string[] {
  // Training meets a task in each epoch, and a held-out one at each validation.
  const entries = all.map(({ id, question, output, reason, heldOut }) => [
    taskLine(paint.yellow("?"), { id: heldOut ? `held-out ${id}` : id, question }),
    paint.dim(`      gave "${clip(oneLine(output), 60)}": ${oneLine(reason)}`),
  ]);
  const distinct = [...new Map(entries.map((entry) => [entry.join(), entry])).values()];
  if (distinct.length === 0) return [];
  const more = distinct.length - MOST_WRONG_SHOWN;
  return [
    `Ambiguous${side}, and not counted as right:`,
    ...distinct.slice(0, MOST_WRONG_SHOWN).flat(),
    ...(more > 0 ? [`  …and ${more} more, which --json lists.`] : []),
    "",
  ];
}

export function otherSide({ against, without }: EvalReport): string {
  return oneLine(without ? `without ${without}` : `with ${against?.revision}`);
}

export function describeEvaluation(report: EvalReport, asked: HintOptions = {}): string[] {
  const { against, without, trials, usage, method } = report;
  const revision = against?.revision === "none" ? METHOD_NAMES.none : `At ${against?.revision}`;
  const other = oneLine(without ? `Without ${without}` : revision);
  const rows = [
    [METHOD_NAMES[method], report] as const,
    ...(against ? [[other, against] as const] : []),
  ];
  const side = ` ${otherSide(report)}`;
  const width = largest(rows.map(([name]) => name.length)) + 1;
  return lines(
    ...(against ? describeFlips(report, against) : describeWrong(report.results)),
    ...describeAmbiguous(report.ambiguous),
    ...describeCrashes(report.crashes),
    ...(against && against.results !== report.results
      ? [...describeAmbiguous(against.ambiguous, side), ...describeCrashes(against.crashes, side)]
      : []),
    ...rows.map(([name, score]) => `${`${name}:`.padEnd(width)} ${describeScore(score)}`),
    trials > 1 && `Each task was run ${trials} times, and counts once, by its mean.`,
    ...(against ? describeComparison(report, against, asked) : []),
    usage.calls > 0 && describeUsage(usage),
  );
}

function isGraded({ reward, trials }: TaskResult): boolean {
  return reward !== undefined || trials !== undefined;
}

function withAnswer(mark: string, result: TaskResult, other?: TaskResult): string[] {
  const short = (text: string): string => clip(oneLine(text), 60);
  const { output, answer, feedback, used, error, correct } = result;
  const scored = `scored ${percent(result.score)}${other ? ` against ${percent(other.score)}` : ""}`;
  const parts = [
    ...(isGraded(result) || (other && isGraded(other)) ? [scored] : []),
    error ? "crashed" : `gave "${short(output)}"`,
    ...(answer === undefined || correct ? [] : [`not "${short(answer)}"`]),
    ...(used.length > 0 ? [`citing ${used.join(", ")}`] : []),
  ];
  return [
    taskLine(mark, result),
    paint.dim(`      ${parts.join(", ")}${feedback ? `: ${short(feedback)}` : ""}`),
  ];
}

function describeWrong(results: readonly TaskResult[]): string[] {
  const wrong = results.filter(({ correct, error, ambiguous }) => !correct && !error && !ambiguous);
  if (wrong.length === 0) return [];
  const more = wrong.length - MOST_WRONG_SHOWN;
  return [
    wrong.some(({ score }) => score > 0) ? "Wrong, or only partly right:" : "Wrong:",
    ...wrong.slice(0, MOST_WRONG_SHOWN).flatMap((result) => withAnswer(paint.red("✗"), result)),
    ...(more > 0 ? [`  …and ${more} more, which --json lists.`] : []),
    "",
  ];
}

function describeFlips({ results, without }: EvalReport, against: Comparison): string[] {
  const { gained, lost } = against;
  const others = new Map(results.map((result, at) => [result, against.results[at]]));
  const list = (title: string, mark: string, some: TaskResult[]): string[] =>
    some.length > 0
      ? [title, ...some.flatMap((result) => withAnswer(mark, result, others.get(result))), ""]
      : [];
  const byDegree = results.some(isGraded) || against.results.some(isGraded);
  const title = (word: string): string =>
    without ? `With ${oneLine(without)}, ${word}:` : `Now ${word}:`;
  return [
    ...list(title(byDegree ? "better" : "right"), paint.green("+"), gained),
    ...list(
      title(byDegree ? "worse" : "wrong"),
      paint.red("-"),
      lost.filter(({ ambiguous }) => !ambiguous),
    ),
    ...list(
      title("ambiguous"),
      paint.yellow("-"),
      lost.filter(({ ambiguous }) => ambiguous),
    ),
  ];
}
