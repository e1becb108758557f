import { authorityIn } from "../authority.js";
import { checkKindOf, isReader } from "../observe/commands.js";
import type { Fix, ObservedRun, SeenFailure } from "../observe/observation.js";
import { KNOWN_CAUSES } from "../rules/known-causes.js";
import { isSafeguard, PROBE } from "../rules/safe-words.js";
import { parseShell } from "../rules/shell.js";
import { names } from "../rules/wrong-form.js";
import { agreedFix, describeFix } from "./agreed-fix.js";
import { type PatternLesson, patternLesson } from "./pattern-lesson.js";
import { byValue, independent, type Pattern, runsOf, type Sighting } from "./patterns.js";

/** With no fix and no known cause, two runs are too often a coincidence. */
const RUNS_FOR_A_BARE_ERROR = 3;
// A value that names nothing was a guess, and another run makes other guesses.
const WRONG_GUESS =
  /not found|not available|unavailable|does not exist|no such|no match|\bno (?:\w+ ){1,3}(?:found|running)|could not apply|already|\b40\d\b|^traceback/i;
// An exception in the code, one person's record, a safeguard, or an error that was cut short.
const OF_THE_WORK =
  /[a-z](?:Error|Exception)\b|(?<=[a-z,(] ?)\b[A-Z][a-z]+\b(?=[ ,)]|$)|destroy|delet|error has occurred|…$/;
// What these run is written anew each time.
const INTERPRETER = /^(?:python[\d.]*|node|ruby|perl|php|(?:ba|z)?sh|<program>)$/;

/** What a failure that keeps coming back teaches, if anything. `runs` are all that are on record. */
export function failureLesson(
  { key, sightings }: Pattern<SeenFailure>,
  runs: readonly ObservedRun[],
): PatternLesson | undefined {
  const count = independent(runsOf(sightings));
  const [[call = "", alike = []] = []] = byValue(sightings, (each) => each.call);
  const example = alike.at(-1);
  if (count < 2 || !example || sightings.some(({ observation }) => observation.isSuspect))
    return undefined;
  if (PROBE.test(call)) return undefined;
  const [[error = "", withError = []] = []] = byValue(alike, (each) => each.error);
  // Numbers that differ from run to run are no part of it.
  const said = independent(runsOf(withError)) > 1 ? error : error.replace(/\b\d[\d.,]*/g, "N");
  const fix = agreedFix(alike);
  const facts = { ...example.observation, error: said };
  const isAlways = failsAsARule(call, sightings, runs);
  const text = fix ? withFix(facts, fix, isAlways) : withoutFix(facts, count, isAlways);
  if (!text || authorityIn(text) || authorityIn(call)) return undefined;
  const { command, cause, tool, error: shown } = example.observation;
  const isAboutCall = /folder|no-file/.test(cause) || (!tool && /form|missing/.test(cause));
  return patternLesson(key, sightings, example, {
    text,
    section: fix?.how === "first" ? "Workflow" : "Tool use",
    evidence: `${command}: ${shown}`,
    signature: key,
    ...(isAboutCall && { subject: call }),
    ...(fix && /form|first|instead/.test(fix.how) && { advises: fix.what }),
    ...(fix?.isUnknown && {
      held: "it adds a flag or a setting that ace does not know to be safe",
    }),
    ...(fix?.isOrdered && { held: "it repeats an instruction from a tool's output" }),
  });
}

/** Whether the call has failed in more runs than it has worked in, since it first failed. */
function failsAsARule(
  call: string,
  sightings: readonly Sighting[],
  runs: readonly ObservedRun[],
): boolean {
  const failed = runsOf(sightings);
  const makesIt = (run: ObservedRun): boolean =>
    !failed.includes(run) && run.worked.some((job) => `${job} `.startsWith(`${call} `));
  const since = (run?: ObservedRun): number =>
    runs.slice(run ? runs.indexOf(run) : 0).filter(makesIt).length;
  // What has worked twice since the last failure has been mended.
  return since(failed[0]) < failed.length && since(failed.at(-1)) < 2;
}

function withFix(failure: SeenFailure, fix: Fix, isAlways: boolean): string | undefined {
  const { call, error, cause, tool } = failure;
  const known = KNOWN_CAUSES.find(({ name }) => name === failure.known);
  const fails = `fails with "${error}"`;
  if (known?.lesson) return known.lesson(call);
  if (known) return `\`${call}\` ${fails}: ${known.cause}. Run \`${fix.what}\`.`;
  if (fix.how === "file") return `There is no \`${call}\`: ${describeFix(fix)}.`;
  if (cause === "faults")
    return `If \`${call}\` finds faults, run \`${fix.what}\` first, and then mend what is left.`;
  if (tool) return `If \`${call}\` ${fails}, call \`${fix.what}\` first.`;
  const inner = call.slice(fix.what.length + 1);
  if (fix.how === "without" && inner)
    return `Run \`${inner}\` directly, not as \`${call}\`, which ${fails}.`;
  if (isAlways && (fix.how === "form" || fix.how === "instead") && cause !== "other")
    return `Run \`${fix.what}\`, not \`${call}\`, which ${fails}.`;
  return `If \`${call}\` ${fails}, ${describeFix(fix)}.`;
}

function withoutFix(failure: SeenFailure, count: number, isAlways: boolean): string | undefined {
  const { call, error, cause, tool, keyword, behind } = failure;
  const known = KNOWN_CAUSES.find(({ name }) => name === failure.known);
  const why = behind ? `, because it is run as \`${behind} ${call}\`` : "";
  const fails = `fails here with "${error}"${why}`;
  if (known)
    return known.lesson?.(call) ?? `\`${call}\` fails with "${known.name}": ${known.cause}.`;
  if (cause === "folder") {
    const misleads = count >= RUNS_FOR_A_BARE_ERROR && call !== "." && error.startsWith(call);
    return misleads ? `\`${call}\` is a directory, not a file.` : undefined;
  }
  if (/\brun -/.test(call) || (!tool && /<value>|\d\.\d/.test(error))) return undefined;
  if (INTERPRETER.test(call) && !error.includes(call)) return undefined;
  const isPlain = cause === "form" || cause === "missing";
  const isFact =
    (isPlain || cause === "other") &&
    count >= RUNS_FOR_A_BARE_ERROR &&
    /[a-z] [a-z]/.test(error) &&
    ![WRONG_GUESS, OF_THE_WORK].some((pattern) => pattern.test(error));
  if (tool && keyword && isPlain && !WRONG_GUESS.test(error))
    return `Do not call \`${tool}\` with \`${keyword}\`: it ${fails}.`;
  if (tool)
    return isFact
      ? `\`${tool}\` keeps failing with "${error}". Check for that before you call it.`
      : undefined;
  const last = call.split(" ").at(-1) ?? "";
  // To say that a safeguard does not work is to advise going without it.
  if (isSafeguard(last)) return undefined;
  // The command works at other times, but never with the name that the error quotes.
  const refusesName = cause === "form" && /^(?:unknown|unsupported) [\w ]+: '\w+'$/i.test(error);
  const refusesCall =
    isPlain && (error === "command not found" || last.startsWith("-") || names(error, last));
  if (refusesName || (isAlways && refusesCall)) return `\`${call}\` ${fails}.`;
  // A check keeps finding faults, and `sed` or `jq` is given a new script each time.
  const varies = parseShell(call).some((each) => checkKindOf(each) || isReader(each));
  return isAlways && isFact && !varies
    ? `\`${call}\` keeps failing here with "${error}".`
    : undefined;
}
