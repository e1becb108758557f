import { largest } from "../../lists.js";
import { describeScore } from "../../measure/statistics.js";
import { METHOD_NAMES, type TaskName } from "../../measure/training.js";
import type { Ambiguity, Crash } from "../../measure/verdicts.js";
import { clip, counted, oneLine } from "../../text/plain.js";
import type { Comparison, EvalReport, TaskResult } from "../../workflows/measure/evaluate.js";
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

export function describeEvaluation(report: EvalReport): string[] {
  const { against, usage, method } = report;
  const other =
    against?.revision === "none" ? METHOD_NAMES.none : `At ${oneLine(against?.revision ?? "")}`;
  const rows = [
    [METHOD_NAMES[method], report] as const,
    ...(against ? [[other, against] as const] : []),
  ];
  const side = ` with ${oneLine(against?.revision ?? "")}`;
  const width = largest(rows.map(([name]) => name.length)) + 1;
  return lines(
    ...(against ? describeFlips(against) : describeWrong(report.results)),
    ...describeAmbiguous(report.ambiguous),
    ...describeCrashes(report.crashes),
    ...(against && against.results !== report.results
      ? [...describeAmbiguous(against.ambiguous, side), ...describeCrashes(against.crashes, side)]
      : []),
    ...rows.map(([name, score]) => `${`${name}:`.padEnd(width)} ${describeScore(score)}`),
    against && verdictOn(report, against),
    usage.calls > 0 && describeUsage(usage),
  );
}

function withAnswer(mark: string, result: TaskResult): string[] {
  const short = (text: string): string => clip(oneLine(text), 60);
  const { output, answer, feedback, used, error, correct } = result;
  const parts = [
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
    "Wrong:",
    ...wrong.slice(0, MOST_WRONG_SHOWN).flatMap((result) => withAnswer(paint.red("✗"), result)),
    ...(more > 0 ? [`  …and ${more} more, which --json lists.`] : []),
    "",
  ];
}

function describeFlips({ gained, lost }: Comparison): string[] {
  const list = (title: string, mark: string, results: TaskResult[]): string[] =>
    results.length > 0 ? [title, ...results.flatMap((result) => withAnswer(mark, result)), ""] : [];
  return [
    ...list("Now right:", paint.green("+"), gained),
    ...list(
      "Now wrong:",
      paint.red("-"),
      lost.filter(({ ambiguous }) => !ambiguous),
    ),
    ...list(
      "Now ambiguous:",
      paint.yellow("-"),
      lost.filter(({ ambiguous }) => ambiguous),
    ),
  ];
}

function verdictOn(report: EvalReport, { gained, lost, pValue, results }: Comparison): string {
  if (results === report.results) return "Both render the same, so the tasks were run once.";
  if (gained.length + lost.length === 0) return "No task flipped.";
  const net = gained.length - lost.length;
  const outcome = net > 0 ? paint.green("A gain") : net < 0 ? paint.red("A loss") : "Level";
  const p = pValue < 0.001 ? "p < 0.001" : `p = ${Number(pValue.toPrecision(2))}`;
  const doubt = net !== 0 && pValue >= 0.05 ? ", so it could be chance" : "";
  return `${outcome}: ${counted(gained.length, "task")} gained and ${lost.length} lost (${p}${doubt}).`;
}
