import type { Bullet } from "../../playbook/bullet.js";
import { succeeded, type ToolStep } from "../../trajectory/trajectory.js";
import { isOffLimits, wasCancelled } from "../failures.js";
import type { RunToReflect, Vote } from "../lesson.js";
import { commandsOf, isFlag, parseShell, type ShellCommand } from "./shell.js";
import { names, wrongFormIn } from "./wrong-form.js";

interface Advice {
  bullet: Bullet;
  command: ShellCommand;
  /** As the bullet writes it. It is a vote's evidence, since the whole call may hold private values. */
  code: string;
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
      if (command && program && !advice.get(program)?.push({ bullet, command, code }))
        advice.set(program, [{ bullet, command, code }]);
    }
  }
  return advice;
}

export function votesFor(run: RunToReflect, advice: ReadonlyMap<string, Advice[]>): Vote[] {
  const { outcome, steps } = run.trajectory;
  const calls = steps.slice(run.firstNew).filter((step) => step.type === "tool");
  const success = succeeded(outcome);
  if (success) return run.used.map(({ id }) => ({ id, vote: "helpful", basis: "outcome" }));
  // Most runs that fail would have failed with any playbook, so the outcome alone blames no bullet.
  return votesByCall(calls, advice).filter(
    ({ vote }) => success === undefined || vote === "harmful",
  );
}

/** A failed run counts against a bullet that it used, once such runs fail clearly more than others. */
export async function votesByComparison(
  { trajectory, used }: RunToReflect,
  failsMore?: (id: string) => Promise<boolean>,
): Promise<Vote[]> {
  const votes: Vote[] = [];
  for (const { id } of succeeded(trajectory.outcome) === false ? used : [])
    if (await failsMore?.(id)) votes.push({ id, vote: "harmful", basis: "outcome" });
  return votes;
}

/** The last time that the advised call was made decides. */
function votesByCall(calls: readonly ToolStep[], advice: ReadonlyMap<string, Advice[]>): Vote[] {
  const votes = new Map<string, Vote>();
  for (const call of calls) {
    const commands = commandsOf(call);
    if (call.unfinished || wasCancelled(call.output)) continue;
    const made =
      commands.length > 0
        ? commands
        : [{ env: [], words: [call.name], writesFile: false, reports: true }];
    for (const command of made.filter(({ reports }) => reports)) {
      for (const {
        bullet: { id },
        command: advised,
        code,
      } of advice.get(command.words[0] ?? "") ?? []) {
        if (!follows(command, advised) || (call.failed && !isWrongAsAdvised(call, advised)))
          continue;
        votes.set(id, {
          id,
          vote: call.failed ? "harmful" : "helpful",
          basis: "followed",
          evidence: code,
        });
      }
    }
  }
  return [...votes.values()];
}

/** A test, linter or search that reports faults has worked. The error must name an advised word. */
function isWrongAsAdvised(
  { output }: ToolStep,
  { words: [program = "", ...rest] }: ShellCommand,
): boolean {
  const { line = "", forms = [] } = (isOffLimits(output) ? undefined : wrongFormIn(output)) ?? {};
  if (forms.includes("no-program"))
    return names(line.replace(/^\S*sh:(?: line)? ?\d*:?/, ""), program);
  // The program's own name opens many of its messages, and a file's name those of a compiler.
  const complaint = /^\S+\.\w+[:(]\d/.test(line)
    ? ""
    : line.replace(/^[\w ./-]+: (?=.*(?:unknown|unrecog|invalid))/i, "");
  return forms.includes("unknown") && rest.some((word) => word !== "run" && names(complaint, word));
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
