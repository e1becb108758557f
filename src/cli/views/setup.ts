import type { InstallReport } from "../../integrations/hooks/install.js";
import type { FoundAgent, FoundAgents } from "../../integrations/setup/agents.js";
import { type HintOptions, hint } from "../../system/hint.js";
import { shellWord } from "../../system/own-paths.js";
import { counted, oneLine } from "../../text/plain.js";
import type { InitReport } from "../../workflows/init.js";
import type { Estimate } from "../../workflows/learn/estimate.js";
import { type LearnReport, opsLearned } from "../../workflows/learn/report.js";
import type { ModelChoice } from "../../workflows/model-choice.js";
import type { SetupArguments, SetupReport } from "../setup/state.js";
import { DRY_RUN } from "./edit.js";
import { describeNext } from "./status.js";
import { lines } from "./style.js";

export const RULES_ONLY =
  "ace's rules read the sessions, with no model. Nothing leaves this machine.";

export function listed(words: readonly string[]): string {
  return new Intl.ListFormat("en-GB").format(words);
}

export function describeFound(
  { agents, others, logs, searched }: FoundAgents,
  { since }: SetupArguments,
): string[] {
  const when = since ? ` since ${since.toISOString().slice(0, 10)}` : "";
  const titles = (some: readonly FoundAgent[]): string => listed(some.map(({ title }) => title));
  const shares = agents.map(({ title, sessions }) =>
    agents.length === 1 ? `with ${title}` : `${sessions} with ${title}`,
  );
  const flags = [...agents, ...others].map(({ agent }) => `--agent ${agent}`).join(" ");
  return lines(
    logs.length > 0
      ? `Found ${counted(logs.length, "session")} in this repository${when}${agents.length === 1 ? "," : ":"} ${shares.join(", ")}.`
      : searched.length > 0 && `Found no session in this repository${when}.`,
    logs.length === 0 &&
      (agents.length > 0
        ? `ace can still set up ${titles(agents)} for the sessions to come.`
        : "Found no coding agent. --agent names one that you use."),
    others.length > 0 &&
      `Leaving out ${titles(others)}${others.some(({ sessions }) => sessions > 0) ? "" : ", which had no session here"}. \`${flags}\` takes them all.`,
  );
}

/** `action` is null if there is nothing to do, and `branch` if there is no repository. */
export function describeInit(
  { playbook, files, registeredDriver }: InitReport,
  branch: string | null,
): { explanation: string; action: string | null } {
  const about = `The lessons are kept in ${playbook}, a Markdown file in Git.`;
  if (branch === null)
    return {
      explanation: `${about} This folder is in no Git repository.`,
      action: "make a repository here, and commit the playbook",
    };
  if (files.length > 0)
    return { explanation: about, action: oneLine(`commit ${listed(files)} on ${branch}`) };
  return {
    explanation: `${playbook} is there already.`,
    action: registeredDriver ? "have Git merge it by lesson in this clone" : null,
  };
}

/** What would leave the machine, now and later. */
export function describeSending(
  to: string,
  { via, modelCommand, redactCommand }: ModelChoice,
  estimate: Estimate | null,
  { maxCalls, maxTokens }: SetupArguments,
): string[] {
  const rough = (count: number): string =>
    count.toLocaleString("en", { maximumSignificantDigits: 2 });
  const onward = via
    ? " It passes them to its provider, and they count against your plan."
    : modelCommand
      ? " Where they go from there is up to that command."
      : "";
  const limit =
    maxCalls || maxTokens ? "It stops at your limit." : "--since 30d or --max-tokens N sends less.";
  return lines(
    estimate?.calls
      ? `Excerpts of ${counted(estimate.trajectories, "session")} go to ${to}: about ${rough(estimate.inputTokens)} tokens, in about ${counted(estimate.calls, "call")}.${onward} ${limit}`
      : `No session so far has anything new to send to ${to}.`,
    `Excerpts hold your messages, the agent's commands and what those printed, which may be code. ace first takes out the secrets and personal data that it recognises${redactCommand ? `, and runs \`${oneLine(redactCommand)}\`` : ""}.`,
    "The choice is kept in this clone, and is not committed. From then on `ace learn --sessions` sends excerpts of any session that has not been learned, and the hooks, if installed, send each session as it ends.",
  );
}

export function describeLearned(report: LearnReport): string {
  const { trajectories, dryRun } = report;
  const count = (wanted: string): number =>
    trajectories.filter(({ status }) => status === wanted).length;
  const lessons = opsLearned(report).filter(({ op }) => op === "add").length;
  const read = count("learned") + count("nothing");
  const known =
    count("known") > 0 ? ` ${counted(count("known"), "was", "were")} learned before.` : "";
  if (read === 0) return `No new session was read.${known}`;
  const found = lessons > 0 ? counted(lessons, "new lesson") : "no new lesson";
  return `Read ${counted(read, "session")}, and ${dryRun ? "would propose" : "found"} ${found}.${known}`;
}

export function describeHookWork({ model }: InstallReport): string {
  return model
    ? `They send each session, redacted, to ${model}.`
    : "They learn by rules, on this machine.";
}

export function describePlan({ dryRun }: SetupArguments): string[] {
  if (dryRun) return [DRY_RUN];
  return [
    "Nothing was changed, because ace could not ask. It asks only on a terminal, and without --json.",
    "To take these steps, run the same command with --yes. --via claude, --via codex or --model NAME uses a model, --accept all accepts the lessons unseen, and --no-block and --no-hooks leave out those steps.",
  ];
}

export function describeOutcome({ toCommit, errors }: SetupReport): string {
  const outcome = errors.length > 0 ? "Done, but for the errors above." : "Done.";
  return toCommit.length > 0 ? outcome : `${outcome} There is nothing left to commit.`;
}

export function describeCommitting(files: readonly string[]): string[] {
  if (files.length === 0) return [];
  return [
    "To share this with your team, commit what was written:",
    `  git add ${files.map((file) => shellWord(file.replace(/^-/, "./-"))).join(" ")}`,
    '  git commit -m "Give coding agents the playbook"',
  ];
}

export function describeWhatNext({ next, hooks }: SetupReport, hints: HintOptions): string[] {
  const review = hint("review", hints);
  const routine =
    hooks.length > 0
      ? `Next: work with your agent as usual. When it says that lessons wait, run ${review}.`
      : `Next: after more sessions, run ${hint("learn --sessions", hints)}, and then ${review}.`;
  return [next ? describeNext(next) : routine, "`ace status` says how things stand at any time."];
}
