import type { Bullet } from "../../playbook/bullet.js";
import { clip, oneLine } from "../../text/plain.js";
import { succeeded, type ToolStep } from "../../trajectory/trajectory.js";
import { ends, GUESSED_PATH, isOffLimits, RED_CHECK, TRANSIENT } from "../failures.js";
import type { RunToReflect, Vote } from "../lesson.js";
import { commandsOf, isFlag, parseShell, type ShellCommand } from "./shell.js";

interface Advice {
  bullet: Bullet;
  command: ShellCommand;
}

// What stands just before a command that a bullet tells the agent to run.
const RECOMMENDS =
  /(?:^|[.:;,!] |\b(?:always|first|then|and|to) )(?:run|use|call|prefer|try) $|(?<!fails|failed) (?:with|via) $/i;
const FORBIDS = /\b(?:not|never|avoid|don't|instead of)\b[^.:;,]*$/i;

/** The calls that bullets advise, by the name of the program or tool. */
export function adviceIn(bullets: readonly Bullet[]): Map<string, Advice[]> {
  const advice = new Map<string, Advice[]>();
  for (const bullet of bullets) {
    for (const { 1: code = "", index } of bullet.text.matchAll(/`([^`\n]+)`/g)) {
      const lead = bullet.text.slice(Math.max(0, index - 60), index);
      const [command] =
        RECOMMENDS.test(lead) && !FORBIDS.test(lead) ? parseShell(code.replace(/<\w+>/g, "…")) : [];
      const program = command?.words[0];
      if (command && program && !advice.get(program)?.push({ bullet, command }))
        advice.set(program, [{ bullet, command }]);
    }
  }
  return advice;
}

export function votesFor(run: RunToReflect, advice: ReadonlyMap<string, Advice[]>): Vote[] {
  const { outcome, steps } = run.trajectory;
  const calls = steps.slice(run.firstNew).filter((step) => step.type === "tool");
  const success = succeeded(outcome);
  if (success === undefined) return votesByCall(calls, advice);
  // A run that an outage ended says nothing against the advice that it followed.
  const last = calls.at(-1);
  if (
    !success &&
    (TRANSIENT.test(outcome?.feedback ?? "") || (last?.failed && isOffLimits(last.output)))
  )
    return [];
  return run.used.map(({ id }) => ({ id, vote: success ? "helpful" : "harmful" }));
}

/** The last time that the advised call was made decides. */
function votesByCall(calls: readonly ToolStep[], advice: ReadonlyMap<string, Advice[]>): Vote[] {
  const votes = new Map<string, Vote>();
  for (const call of calls) {
    const commands = commandsOf(call);
    if (call.unfinished || (call.failed && (commands.length > 1 || isNotTheCallsFault(call))))
      continue;
    const made =
      commands.length > 0
        ? commands
        : [{ env: [], words: [call.name], writesFile: false, reports: true }];
    for (const command of made.filter(({ reports }) => reports)) {
      for (const { bullet, command: advised } of advice.get(command.words[0] ?? "") ?? []) {
        if (!follows(command, advised)) continue;
        votes.set(bullet.id, {
          id: bullet.id,
          vote: call.failed ? "harmful" : "helpful",
          evidence: clip(oneLine(call.input), 200),
        });
      }
    }
  }
  return [...votes.values()];
}

function isNotTheCallsFault({ output }: ToolStep): boolean {
  return (
    !output?.trim() ||
    isOffLimits(output) ||
    RED_CHECK.test(ends(output)) ||
    GUESSED_PATH.test(ends(output))
  );
}

function follows(made: ShellCommand, advised: ShellCommand): boolean {
  const subcommand = advised.words[1];
  if (subcommand && subcommand !== "…" && !isFlag(subcommand) && made.words[1] !== subcommand)
    return false;
  const present = [...made.env, ...made.words];
  return [...advised.env, ...advised.words].every(
    (word) => word.includes("…") || present.includes(word),
  );
}
