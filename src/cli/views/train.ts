import type { Baseline } from "../../measure/baselines.js";
import { describeScore, percent } from "../../measure/statistics.js";
import { type GateRefusal, METHOD_NAMES } from "../../measure/training.js";
import type { Op } from "../../playbook/delta.js";
import { summarise } from "../../render/changes.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { counted, oneLine } from "../../text/plain.js";
import type { RoleNames } from "../../workflows/context.js";
import type { TrainReport } from "../../workflows/train/options.js";
import { DRY_RUN, describeSetup } from "./edit.js";
import {
  describeAmbiguous,
  describeCrashes,
  describeGenerator,
  describeRewriter,
  taskLine,
} from "./eval.js";
import { describeRoles, describeUsage } from "./learn.js";
import { describeOp } from "./ops.js";
import { lines, paint } from "./style.js";

const MOST_OPS_SHOWN = 30;
const LIVE_OPS = 4;
const BAR_WIDTH = 24;

export function describeStart(
  roles: RoleNames & { generator: string | null },
  baseline?: Baseline,
): string {
  const learning = baseline
    ? roles.reflector && describeRewriter(roles.reflector)
    : describeRoles(roles);
  return [describeGenerator(roles.generator), learning].filter(Boolean).join("\n");
}

export function liveView(report: TrainReport): string[] {
  const { done, total, epochs, validations, size, usage, ops, refusals } = report;
  const filled = Math.round((Math.min(done, total) / total) * BAR_WIDTH);
  const held = validations.at(-1);
  const latest = ops.filter(({ op }) => op !== "vote").slice(-LIVE_OPS);
  const tokens = (usage.inputTokens + usage.outputTokens).toLocaleString("en");
  return [
    `${paint.cyan("█".repeat(filled))}${paint.dim("░".repeat(BAR_WIDTH - filled))} ${done} of ${total} tasks`,
    `Accuracy ${epochs.at(-1)?.total ? percent(epochs.at(-1)?.accuracy ?? 0) : "-"}${held ? `, held out ${percent(held.accuracy)}` : ""}${refusals.length > 0 ? `, ${refusals.length} refused` : ""}`,
    `Playbook ${counted(size.bullets, "bullet")}, ${size.tokens} tokens. Spent ${tokens} tokens in ${counted(usage.calls, "call")}`,
    ...latest.map(inOneLine),
  ];
}

function inOneLine(op: Op): string {
  const mark = {
    add: paint.green("+"),
    remove: paint.red("-"),
    merge: ">",
    update: "~",
    vote: "↑",
  }[op.op];
  return `  ${mark} [${op.id}] ${paint.dim(oneLine(("text" in op && op.text) || ""))}`;
}

export function describeTraining(report: TrainReport, asked: HintOptions = {}): string[] {
  const { ops, refusals, resumedAt, usage, stopped, done, total } = report;
  const changes = ops.filter(({ op }) => op !== "vote");
  const more = changes.length - MOST_OPS_SHOWN;
  return lines(
    ...describeSetup(report.setup),
    ...changes.slice(0, MOST_OPS_SHOWN).flatMap(describeOp),
    more > 0 && `  …and ${more} more, which ${hint("log", asked)} lists.`,
    changes.length > 0 && "",
    ...refusals.filter(({ after }) => after > resumedAt).flatMap(describeRefusal),
    ...describeAmbiguous(report.ambiguous),
    ...describeCrashes(report.crashes),
    ...describeScores(report),
    ...describeResult(report),
    usage.calls > 0 && describeUsage(usage),
    stopped &&
      `Stopped${stopped === "error" ? "" : ` at --${stopped}`}, after ${done} of ${total} tasks.${report.dryRun ? "" : " The same command goes on from there."}`,
    report.dryRun && DRY_RUN,
  );
}

function describeRefusal({ after, ops, from, to, gained, lost }: GateRefusal): string[] {
  return [
    paint.yellow(
      `The gate refused this after task ${after}, as the held-out score fell from ${percent(from.accuracy)} to ${percent(to.accuracy)}:`,
    ),
    ...ops.flatMap(describeOp),
    ...lost.map((task) => taskLine(paint.red("lost"), task)),
    ...gained.map((task) => taskLine(paint.green("gained"), task)),
    "",
  ];
}

function describeScores({ epochs, online, validations, val }: TrainReport): string[] {
  const label = (at: number): string =>
    online
      ? "Online accuracy"
      : epochs.length > 1
        ? `First attempts, epoch ${at + 1}`
        : "First attempts";
  const [first, last] = [validations[0], validations.slice(1).at(-1)];
  return lines(
    ...epochs.flatMap((score, at) =>
      score.total > 0 ? [`${label(at)}: ${describeScore(score)}`] : [],
    ),
    first && `${oneLine(val?.name ?? "")} at the start: ${describeScore(first)}`,
    last &&
      `${oneLine(val?.name ?? "")} after ${counted(last.after, "task")}: ${describeScore(last)}`,
  );
}

function describeResult(report: TrainReport): string[] {
  const { method, ops, commits, branch, size, dropped, usage, accuracy, refusals, stopped } =
    report;
  if (method !== "playbook")
    return [
      `The baseline "${METHOD_NAMES[method]}" took ${counted(size.tokens, "token")} of context, and committed nothing.`,
    ];
  const votes = new Map(ops.filter(({ op }) => op === "vote").map((op) => [op.id, op]));
  const summary = summarise([...ops.filter(({ op }) => op !== "vote"), ...votes.values()]);
  const landed =
    commits.length > 0 ? `${counted(commits.length, "commit")} on ${oneLine(branch)}` : "No commit";
  const isStuck =
    ops.length + refusals.length === 0 && accuracy < 1 && !stopped && usage.calls === 0;
  return [
    `Trained: ${summary}. ${landed}. The playbook renders ${counted(size.bullets, "bullet")}, in about ${size.tokens} tokens.`,
    ...Object.entries(dropped).map(([reason, count]) =>
      paint.dim(`  ${count} refused: ${oneLine(reason)}`),
    ),
    ...(isStuck
      ? [
          "The rules learn from failed calls in a log, and from the advice that --score prints. A model would find more: see --model.",
        ]
      : []),
  ];
}
