import { anyOf } from "../text/plain.js";
import { isShellTool } from "../trajectory/content.js";
import { isDelegation, isUsersWords, type Step, type ToolStep } from "../trajectory/trajectory.js";
import { errorLine, meaningfulLines } from "./failures.js";
import { isReader, isShellWord } from "./observe/commands.js";
import { printedError } from "./printed-error.js";
import { commandsOf, editsFiles } from "./rules/shell.js";

/** How much a step is likely to teach. A `fix` answers a failure or a user's correction. */
export const TIERS = ["policy", "needed", "fix", "useful", "rest"] as const;
export type Tier = (typeof TIERS)[number];

export interface RankedStep {
  step: Step;
  tier: Tier;
  /** The line that shows a failure, whatever the call's status was. */
  error?: string;
  /** Its output is only the content of files, or a list of them. */
  isDump?: boolean;
  isEdit?: boolean;
  /** Its output is the patch that the run made. */
  isDiff?: boolean;
}

export const ENDING_STEPS = 3;
const CALLS_AFTER_CORRECTION = 3;
const EDITS_PER_FIX = 2;

const READING_TOOL =
  /^(?:read|view|open|cat|grep|glob|ls|(?:list|search|find)_?(?:dir|file|code))(?:$|[_A-Z]?(?:many_)?(?:file|dir|ectory|s$))/i;
const CORRECTION = anyOf(
  /^\W*(?:no|nope|stop|wait|wrong|actually|but)\b|\b(?:don['’]?t|do not|never|instead|rather than|shouldn['’]?t|should have|undo|revert)\b/,
  /\b(?:not what|I (?:said|told|asked|meant)|you (?:forgot|missed|broke|didn['’]?t)|why (?:did|are|is) |still (?:fail|broken|not)|(?:is|that['’]s) (?:wrong|not))/,
  /\b(?:did|does)(?: not|n['’]?t) work|\b(?:please|always|we) use\b|^\W*use\b|\[Request interrupted/,
);

/** `strays` are the calls that a grader did not want. */
export function rankSteps(steps: readonly Step[], strays?: ReadonlySet<Step>): RankedStep[] {
  const ranked = steps.map(rankAlone);
  const calls = ranked.filter(({ step }) => step.type === "tool");
  const raise = (some: readonly (RankedStep | undefined)[], tier: Tier): void => {
    for (const each of some)
      if (each && !each.isDump && TIERS.indexOf(tier) < TIERS.indexOf(each.tier)) each.tier = tier;
  };
  raise(ranked.slice(-ENDING_STEPS), "needed");
  raise(
    calls.filter(({ step }) => strays?.has(step)),
    "needed",
  );

  const kinds = new Set<string>();
  let nextCall = 0;
  let edits: RankedStep[] | undefined;
  for (const [at, each] of ranked.entries()) {
    const { step, error } = each;
    if (step.type === "tool") nextCall++;
    // Reading comes between a failure or a correction and what the agent does about it.
    const acts = (count: number): RankedStep[] =>
      calls
        .slice(nextCall, nextCall + 20)
        .filter(({ isDump }) => !isDump)
        .slice(0, count);
    if (isUsersWords(step) && at > 0) {
      const before = steps[at - 1];
      const interrupts = before?.type === "tool" && before.failed;
      const corrects = interrupts || CORRECTION.test(step.text.slice(0, 2000));
      raise(acts(CALLS_AFTER_CORRECTION), corrects ? "fix" : "useful");
      if (corrects) raise([calls[nextCall - 1], ranked[at - 1]], "useful");
    } else if (step.type === "tool" && !each.isDump && (step.failed || error)) {
      const kind = `${step.name} ${error?.replace(/(?<!\S)\S*[\d/]\S*/g, "")}`;
      const isNew = !kinds.has(kind);
      kinds.add(kind);
      raise([each], isNew ? "needed" : "useful");
      raise(acts(1), isNew ? "fix" : "useful");
      if (ranked[at + 1]?.step.type === "message") raise([ranked[at + 1]], "useful");
      edits = [];
    } else if (each.isEdit) edits?.push(each);
    else if (step.type === "tool" && !each.isDump && edits?.length) {
      // The last edits between a failure and a call that worked are most likely the fix.
      raise(edits.slice(-EDITS_PER_FIX), "fix");
      edits = undefined;
    }
  }
  raise(calls.filter(({ isEdit }) => isEdit).slice(-EDITS_PER_FIX), "fix");
  // A diff after the last edit has the whole patch, and nothing else.
  const lastEdit = calls.findLastIndex(({ isEdit }) => isEdit);
  const diff = calls.findLast(
    ({ step }, at) =>
      step.type === "tool" && at > lastEdit && step.output?.startsWith("diff --git "),
  );
  if (diff && lastEdit >= 0) Object.assign(diff, { tier: "fix", isDump: false, isDiff: true });
  return ranked;
}

function rankAlone(step: Step): RankedStep {
  if (step.type === "message") {
    if (step.role === "system") return { step, tier: step.agent ? "rest" : "policy" };
    if (isUsersWords(step)) return { step, tier: "needed" };
    return {
      step,
      tier: /\berror\b|exception|traceback|failed/i.test(step.text) ? "useful" : "rest",
    };
  }
  // A search that finds nothing exits with 1.
  if (step.failed && !(onlyReads(step) && meaningfulLines(step.output).length === 0)) {
    const anyError = (): string | undefined =>
      /^.{0,80}\b(?:error|fatal|exception)\b.*/im.exec(step.output ?? "")?.[0];
    return {
      step,
      tier: "useful",
      error: printedError(step) ?? errorLine(step.output) ?? anyError(),
    };
  }
  if (isDelegation(step)) return { step, tier: "needed" };
  // A list of things to do is written too, and is no patch.
  const isEdit = editsFiles(step) && !/todo|plan/i.test(step.name);
  const isDump = !isEdit && onlyReads(step);
  const runsProgram = !isDump && (isShellTool(step.name) || !isEdit);
  const error = runsProgram ? printedError(step) : undefined;
  return { step, tier: isEdit ? "useful" : "rest", error, isDump, isEdit };
}

function onlyReads(step: ToolStep): boolean {
  const commands = commandsOf(step);
  if (commands.length === 0)
    return READING_TOOL.test(step.name) || step.input.includes('"command":"view"');
  return commands.every(
    (command) =>
      isReader(command) ||
      isShellWord(command) ||
      /^git (?:show|diff|log|grep|blame)\b/.test(command.words.join(" ")),
  );
}
