import { type HintOptions, hint } from "../../system/hint.js";
import { counted } from "../../text/plain.js";
import type { Forecast } from "../../workflows/learn/forecast.js";
import type { Stopped } from "../../workflows/learn/stopped.js";
import type { Limits } from "../../workflows/measure/call-budget.js";

const BASIS = { counted: "", estimated: "about ", "so-far": "at least " };

export function describeForecast(
  { to, runs, basis, calls, tokens }: Forecast,
  { maxCalls, maxTokens }: Limits,
): string {
  const rough = (count: number): string =>
    count.toLocaleString("en", { maximumSignificantDigits: 2 });
  const many = basis === "estimated" ? rough(runs) : runs.toLocaleString("en");
  const limits = [maxCalls && `--max-calls ${maxCalls}`, maxTokens && `--max-tokens ${maxTokens}`];
  const given = limits.filter(Boolean).join(" or ");
  return [
    `Sending ${BASIS[basis]}${many} ${runs === 1 ? "trajectory" : "trajectories"} to ${to}:`,
    `an estimated ${rough(calls)} calls and ${rough(tokens)} tokens${basis === "so-far" ? " for those" : ""}.`,
    given
      ? `It stops at ${given}.`
      : "--max-calls, --max-tokens or --sample sets a limit, and Ctrl-C stops it.",
  ].join(" ");
}

export function describeStop(
  { stopped, waiting, dryRun }: Stopped & { dryRun: boolean },
  asked: HintOptions = {},
): string[] {
  if (!stopped) return [];
  const left = `${counted(waiting, "trajectory", "trajectories")} left`;
  if (waiting === 0) return [`Stopped calling the model at --${stopped}, with no trajectory left.`];
  if (dryRun) return [`Stopped at --${stopped}, with ${left}.`];
  return [
    `Stopped at --${stopped}, with ${left} in the queue. ${hint("learn --queued", asked)} goes on from there.`,
  ];
}
