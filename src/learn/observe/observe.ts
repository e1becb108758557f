import { isId } from "../../playbook/bullet.js";
import { shortHash } from "../../text/hash.js";
import { redactWithin } from "../../text/redact-within.js";
import { mapText, type Run, succeeded, type ToolStep } from "../../trajectory/trajectory.js";
import { authorityIn } from "../authority.js";
import { attemptsAt } from "../rules/attempts.js";
import { isFlag, type ShellCommand, textOfCommand } from "../rules/shell.js";
import { generalCommand } from "../rules/wording.js";
import { citedIds } from "../run-to-reflect.js";
import type { Packages } from "../scopes/packages.js";
import { RunSites } from "../scopes/run-sites.js";
import { isUserTrusted } from "../users-words.js";
import { bareCommandsOf, checkKindOf, isShellWord, jobOf, taskOf } from "./commands.js";
import { diagnose } from "./failed-call.js";
import { fixesOf } from "./fixes.js";
import type { Observation, ObservedRun, SeenCommand, SeenFailure } from "./observation.js";
import { inProject, nameFailure } from "./signature.js";
import { saidIn } from "./users-turns.js";

export interface ObserveOptions {
  /** If the run is not, what is kept of it is redacted here, which takes a fraction of the time. */
  isRedacted?: boolean;
  untrustedUser?: boolean;
  redactPatterns: readonly string[];
  packages?: Packages;
}

const CALLS_TO_FOLLOW = 8;
const MOST_FAILURES = 100;
const MOST_SAID = 20;
/** Flags that choose what to check or how to print it. Most take the next word as their value. */
const OF_ONE_TASK =
  /^--(?:verbose|quiet|silent|(?:no-)?colou?r|filter|tests?|grep|only|name|package|project|config|reporter|format|features|bin|target)$/;
const MOST_EXTRAS = 4;
const MOST_CITED = 50;
const MOST_WORKED = 60;

/** The facts that plain code can take from one run, with nothing private in them. */
export function observe(run: Run, options: ObserveOptions): ObservedRun {
  const { trajectory, marks } = run;
  const { steps, cwd, time, taskId, outcome } = trajectory;
  const calls = steps.flatMap((step, at) => (step.type === "tool" ? [{ step, at }] : []));
  const attemptAt = attemptsAt({ trajectory, firstNew: 0 }, CALLS_TO_FOLLOW);
  const failed = calls.flatMap(({ step, at }) => {
    const diagnosis = diagnose(step);
    return diagnosis ? [{ step, at, diagnosis }] : [];
  });
  const failures = failed.slice(0, MOST_FAILURES).map((each) => ({
    ...each,
    named: nameFailure(each.step, each.diagnosis, cwd),
    fixes: fixesOf(attemptAt(each.step, each.at), each.diagnosis, cwd),
  }));
  const { commands, worked } = whatWorked(calls, cwd);
  const said = isUserTrusted(trajectory, options.untrustedUser)
    ? saidIn(trajectory).slice(0, MOST_SAID)
    : [];

  // An error is redacted whole, before it is cut, so that no secret loses the label that tells it.
  const clean = cleaner(run, options, [
    ...failures.flatMap(({ diagnosis, named, fixes }) => [
      ...(diagnosis.cause === "faults" ? [] : [diagnosis.line]),
      ...[named.call, named.command, named.keyword ?? "", ...fixes.map(({ what }) => what)],
    ]),
    ...said.map(({ text }) => text),
    taskId ?? "",
    // A subcommand with a digit may be a password that was given as an operand.
    ...[...worked, ...commands.flatMap(({ command, extras }) => [command, ...extras])].filter(
      (each) => /\d/.test(each),
    ),
  ]);
  const isClean = (text: string): boolean => clean(text) === text;
  const seenFailures = failures.flatMap(({ step, at, diagnosis, ...draft }): SeenFailure[] => {
    const { line } = diagnosis;
    const named = isClean(line)
      ? draft.named
      : nameFailure(step, { ...diagnosis, line: clean(line) }, cwd);
    if (!isClean(draft.named.call) || !isClean(named.keyword ?? "")) return [];
    const fixes = draft.fixes.filter(({ what }) => isClean(what));
    return [
      { kind: "failure", step: at + 1, ...named, command: clean(draft.named.command), fixes },
    ];
  });
  const observations: Observation[] = [
    ...seenFailures,
    ...commands.filter(({ command, extras }) => [command, ...extras].every(isClean)),
    ...said.flatMap((each): Observation[] => {
      if (each.kind === "request") return isClean(each.text) ? [each] : [];
      return [{ ...each, text: clean(each.text) }];
    }),
  ];
  const sites = options.packages && new RunSites(trajectory, options.packages);
  const { id, name, place, to, digest, family } = run.source;
  const shown = trajectory.shown?.filter(isId) ?? [];
  const used = citedIds(trajectory)
    .slice(0, MOST_CITED)
    .map((each) => shortHash(each));
  return {
    source: { id, name, place, to, digest, family },
    time,
    taskId: taskId && clean(taskId),
    success: succeeded(outcome),
    reward: outcome?.reward,
    shown: shown.length > 0 ? shown : undefined,
    used: used.length > 0 ? used : undefined,
    withheld: trajectory.withheld?.filter(isId),
    holdoutKey: trajectory.holdoutKey && shortHash(trajectory.holdoutKey),
    worked: worked.filter(isClean),
    observations: observations.map((each) => {
      const mark = each.step === 0 ? marks?.task : marks?.steps[each.step - 1];
      const step = steps[each.step - 1];
      const site = step?.type === "tool" ? sites?.ofCall(step) : undefined;
      return { ...each, ...(mark && { mark }), ...(site && { site }) };
    }),
  };
}

/** Redacts any of these texts as redacting the whole run would, and leaves others as they are. */
function cleaner(
  { trajectory }: Run,
  { isRedacted, redactPatterns }: ObserveOptions,
  texts: readonly string[],
): (text: string) => string {
  const kept = [...new Set(texts)].filter(Boolean);
  if (isRedacted || kept.length === 0) return (text) => text;
  const context: string[] = [];
  mapText(trajectory, (text) => (context.push(text) ? text : text));
  const redacted = redactWithin(kept, context, redactPatterns);
  const cleaned = new Map(kept.map((text, at) => [text, redacted[at] ?? ""]));
  return (text) => cleaned.get(text) ?? text;
}

function whatWorked(
  calls: readonly { step: ToolStep; at: number }[],
  cwd?: string,
): { commands: SeenCommand[]; worked: string[] } {
  const worked = new Set<string>();
  // The last call of each stays: in a fork, that one is the likeliest to be its own.
  const commands = new Map<string, SeenCommand>();
  for (const { step, at } of calls) {
    const failure = diagnose(step);
    if (step.unfinished || (failure ? failure.cause !== "faults" : step.failed)) continue;
    const all = bareCommandsOf(step);
    if (all.length === 0) worked.add(step.name);
    const folder = all.find(({ words }) => words[0] === "cd")?.words[1];
    const isAtRoot = !folder || inProject(folder, cwd) === "." || /^["']?[~/]/.test(folder);
    for (const each of all.filter((one) => !isShellWord(one))) {
      worked.add(jobOf(each));
      const check = checkKindOf(each);
      const command = check && isAtRoot ? checkCommand(each) : undefined;
      if (!check || !command || (failure && commands.has(command))) continue;
      const isTask = taskOf(each) ? { isTask: true as const } : {};
      const hasFaults = failure ? { hasFaults: true as const } : {};
      const key = `command: ${check}`;
      commands.set(command, {
        kind: "command",
        key,
        step: at + 1,
        check,
        command,
        extras: extrasOf(each),
        ...isTask,
        ...hasFaults,
      });
    }
  }
  return { commands: [...commands.values()], worked: [...worked].slice(0, MOST_WORKED) };
}

/** With what it is run on, and without the flags, which narrow it to the task in hand. */
function checkCommand(command: ShellCommand): string | undefined {
  const job = jobOf(command);
  const rest = command.words.slice(job.split(" ").length);
  if (authorityIn(textOfCommand(command)) || rest.some((word) => /^--(?:help|version)/.test(word)))
    return undefined;
  const whole = rest.find((word) => /^(?:\.|\.\/\.\.\.)$/.test(word));
  const hasOperand = !taskOf(command) && rest.some((word) => !isFlag(word) && /[/.]/.test(word));
  const operand = whole ?? (hasOperand ? "<path>" : []);
  return [job, operand].flat().join(" ");
}

/** Without the values that may be private. */
function extrasOf({ env, words }: ShellCommand): string[] {
  const flags = words.filter((word) => /^--[a-z]/.test(word) && !OF_ONE_TASK.test(word));
  const extras = { env, words: ["", ...flags], writesFile: false, reports: true };
  return generalCommand(extras, [...env, ...flags])
    .split(" ")
    .filter(Boolean)
    .slice(0, MOST_EXTRAS);
}
