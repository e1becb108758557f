import { RULES } from "../../learn/rule-reflector.js";
import { indexBy } from "../../lists.js";
import type { Usage } from "../../model/model.js";
import type { Op } from "../../playbook/delta.js";
import { opsIn } from "../../playbook/ops.js";
import { fromRuns } from "../../playbook/seen.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { clip, counted, oneLine } from "../../text/plain.js";
import type { RoleNames } from "../../workflows/context.js";
import type { PatternResult } from "../../workflows/learn/commit-patterns.js";
import type { Estimate } from "../../workflows/learn/estimate.js";
import type { LearnReport } from "../../workflows/learn/report.js";
import { opsLearned } from "../../workflows/learn/report.js";
import type { TrajectoryResult } from "../../workflows/learn/result.js";
import { describePublished, describePushed } from "./branches.js";
import { DRY_RUN, describeSetup } from "./edit.js";
import { describeUnlessListed } from "./listed.js";
import { describeOp } from "./ops.js";
import { indented, lines, paint, shortCommit } from "./style.js";

export function describeRoles({ reflector, curator }: RoleNames): string {
  if (!reflector && !curator)
    return "Learning by rules, with no model. The logs stay on this machine.";
  if (reflector === curator) return `Learning with ${reflector}, which will see the redacted logs.`;
  if (!reflector)
    return `Reflecting by rules, and curating with ${curator}, which will see the lessons and their quotes.`;
  return `Reflecting with ${reflector}, which will see the redacted logs, and curating ${curator ? `with ${curator}` : "by rules"}.`;
}

/** How many trajectories the report leaves out, by their status. */
export type Uneventful = Partial<Record<TrajectoryResult["status"], number>>;

export function countOf(
  { trajectories }: LearnReport,
  uneventful: Uneventful,
  wanted?: TrajectoryResult["status"],
): number {
  const others = wanted ? [uneventful[wanted] ?? 0] : Object.values(uneventful);
  return others.reduce(
    (sum, count) => sum + count,
    trajectories.filter(({ status }) => !wanted || status === wanted).length,
  );
}

export function describeLearning(
  report: LearnReport,
  uneventful: Uneventful,
  asked: HintOptions = {},
): string[] {
  const { trajectories, patterns, usage, dryRun } = report;
  const leftOut =
    report.leftOut > 0
      ? [
          `${counted(report.leftOut, "trajectory", "trajectories")} left out by --only, --shard or --sample.`,
        ]
      : [];
  if (countOf(report, uneventful) === 0) return leftOut;
  const results = [...trajectories, ...patterns];
  const eventful = results.filter(({ ops, refused }) => ops.length + refused.length > 0);
  const voters = eventful.filter(onlyVotes);
  const folded = voters.length > MOST_VOTERS_SHOWN ? voters : [];
  const foundNothing = eventful.length === 0 && countOf(report, uneventful, "nothing") > 0;
  return lines(
    ...describeSetup(report.setup),
    ...eventful.flatMap((result) =>
      folded.includes(result) ? [] : ["", ...describeResult(result)],
    ),
    ...(folded.length > 0 ? ["", ...describeVotes(folded)] : []),
    eventful.length > 0 && "",
    summary(report, uneventful),
    ...leftOut,
    usage.calls > 0 && describeUsage(usage),
    foundNothing &&
      report.reflector === RULES &&
      "The rules take only plain lessons. A model would find more: see --model.",
    ...(report.pullRequest ? describePublished(report.pullRequest) : []),
    ...(report.pushed?.commits ? describePushed(report.pushed) : []),
    report.branch.startsWith("ace/learn/") &&
      !report.pullRequest &&
      results.some(({ commit }) => commit) &&
      `${hint("review", asked)} steps through what is pending.`,
    dryRun && DRY_RUN,
  );
}

// A history votes many times on each bullet, and its lessons must not be lost among the votes.
const MOST_VOTERS_SHOWN = 3;

function onlyVotes({ ops, refused, notices }: TrajectoryResult | PatternResult): boolean {
  return refused.length === 0 && !notices && ops.every(({ op }) => op === "vote");
}

function describeVotes(results: readonly { ops: readonly Op[] }[]): string[] {
  const votes = opsIn(results).filter((op) => op.op === "vote");
  const kinds = indexBy(votes, ({ id, basis }) => [`${id} ${basis === "recurred"}`]);
  const sums = [...kinds.values()].flatMap((alike) => {
    const total = (counter: "helpful" | "harmful"): number =>
      alike.reduce((sum, vote) => sum + vote[counter], 0);
    const counters = { helpful: total("helpful"), harmful: total("harmful") };
    return alike.slice(0, 1).map(({ op, id, basis }) => ({ op, id, basis, ...counters }));
  });
  return [paint.bold(`Votes from ${counted(results.length, "run")}`), ...sums.flatMap(describeOp)];
}

function describeResult(result: TrajectoryResult | PatternResult): string[] {
  const { commit, ops, held, notices = {}, refused } = result;
  const { source, diagnosis } = "source" in result ? result : {};
  const title = source
    ? `${paint.bold(oneLine(source.name))} ${paint.dim(`(source ${source.id})`)}`
    : paint.bold("sources" in result ? fromRuns(result.sources) : "");
  return [
    commit ? `${title} → ${paint.yellow(shortCommit(commit))}` : title,
    ...(diagnosis ? [paint.dim(indented(diagnosis, 2))] : []),
    ...ops.flatMap((op) => [
      ...describeUnlessListed(op),
      ...(op.op !== "vote" && held[op.id]
        ? [paint.yellow(`    held until a person approves it: ${oneLine(held[op.id] ?? "")}`)]
        : []),
    ]),
    ...Object.entries(notices).map(([id, notice]) => paint.yellow(`  ${oneLine(id)} ${notice}.`)),
    ...refused.map(
      ({ text, reason }) =>
        `  ${paint.yellow("refused")} ${clip(oneLine(text), 80)} ${paint.dim(`(${oneLine(reason)})`)}`,
    ),
  ];
}

function summary(report: LearnReport, uneventful: Uneventful): string {
  const { branch } = report;
  const results = [...report.trajectories, ...report.patterns];
  const ops = opsLearned(report);
  const count = (name: string): number => ops.filter(({ op }) => op === name).length;
  const withStatus = (wanted: TrajectoryResult["status"]): number =>
    countOf(report, uneventful, wanted);
  const held = results.flatMap((result) => Object.keys(result.held)).length;
  const commits = new Set(results.flatMap(({ commit }) => commit ?? [])).size;
  const parts: [number, string][] = [
    [count("add"), `${counted(count("add"), "bullet")} added${held ? ` (${held} held)` : ""}`],
    [count("update"), `${count("update")} updated`],
    [count("vote"), counted(count("vote"), "vote")],
    [results.flatMap(({ refused }) => refused).length, "N refused"],
    // Such a run may still be one of those that a pattern rests on.
    [report.patterns.length > 0 ? 0 : withStatus("nothing"), "N taught nothing new"],
    [withStatus("known"), "N already learned"],
    [withStatus("own"), "N skipped as ace's own model call or trial"],
    [withStatus("failed"), "N failed"],
  ];
  const said = parts
    .filter(([number]) => number > 0)
    .map(([number, text]) => text.replace(/^N/, String(number)));
  const landed = commits > 0 ? `${counted(commits, "commit")} on ${oneLine(branch)}` : "No commit";
  return `${counted(countOf(report, uneventful), "trajectory", "trajectories")}: ${said.join(", ")}. ${landed}.`;
}

export function describeUsage(usage: Usage): string {
  const { calls, unusable, inputTokens, cachedTokens, outputTokens, estimated } = usage;
  const number = (value: number): string => value.toLocaleString("en");
  const cached = cachedTokens > 0 ? ` (${number(cachedTokens)} cached)` : "";
  const wasted = unusable > 0 ? ` (${unusable} with no usable reply)` : "";
  return `${counted(calls, "model call")}${wasted}: ${estimated ? "about " : ""}${number(inputTokens)} tokens in${cached}, ${number(outputTokens)} out.`;
}

/** One message for each cause, however many trajectories it struck. */
export function describeFailures(
  { trajectories, errors }: LearnReport,
  asked: HintOptions = {},
): string[] {
  const failed = trajectories.filter(({ status }) => status === "failed");
  const causes = [...new Set(failed.map(({ error }) => error))].map((cause) => {
    const struck = failed.filter(({ error }) => error === cause);
    const [first] = struck;
    const what =
      struck.length === 1
        ? `The trajectory from ${first?.source.name} is`
        : `${struck.length} trajectories are`;
    return `${cause}\n${what} ${struck.every(({ queued }) => queued) ? `in the queue. ${hint("learn --queued", asked)} finishes the job.` : "not learned, and not queued."}`;
  });
  return [...errors, ...causes];
}

export function describeEstimate(estimate: Estimate): string[] {
  const { trajectories, known, calls, inputTokens, outputTokens } = estimate;
  const [tokensIn, tokensOut] = [inputTokens, outputTokens].map((count) =>
    count.toLocaleString("en"),
  );
  const assumed = estimate.lessonsPerCall
    ? `each digest teaches ${estimate.lessonsPerCall} lessons`
    : "each teaches one lesson";
  return [
    `${counted(trajectories, "trajectory", "trajectories")} to learn from${known > 0 ? `, and ${known} already learned` : ""}.`,
    calls > 0
      ? `That would take ${counted(calls, "model call")}, with about ${tokensIn} tokens in and ${tokensOut} out, if ${assumed}.`
      : `That would take no model call.${trajectories > 0 ? " Give --model to see what a model would take." : ""}`,
    "No model was called, and nothing was changed.",
  ];
}
