import {
  asObject,
  canonicalJson,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import { terms } from "../../text/words.js";
import { worked } from "../../trajectory/trajectory.js";
import { isPowerful, wordsOfName } from "../authority.js";
import { ends, GUESSED_PATH, RED_CHECK } from "../failures.js";
import type { Lesson } from "../lesson.js";
import type { FailedCall } from "./attempts.js";
import { isPowerfulValue, mayDestroy } from "./safe-words.js";
import { editsFiles } from "./shell.js";
import { generalError, RUN_SPECIFIC, withoutValuesOf } from "./wording.js";
import { wrongFormIn } from "./wrong-form.js";

// A value that names nothing was a guess, and the right one is only right for this run.
const WRONG_GUESS =
  /not found|not available|unavailable|does not exist|no such|no match|already|unknown (?:user|id)/i;

/** A tool found fault with the form of an argument, and worked once that argument was changed. */
export function changedArguments({
  failure,
  next,
  isNew,
  isUnwanted,
}: FailedCall): Lesson | undefined {
  const before = parseIfJson(failure.input);
  const retry = next.find((step) => step.name === failure.name);
  const error = wrongFormIn(failure.output)?.line;
  if (!isObject(before) || !retry || !worked(retry) || !isNew(retry) || !error) return undefined;
  if (editsFiles(failure) || WRONG_GUESS.test(error) || GUESSED_PATH.test(error)) return undefined;
  if (
    /^(?:--- )?FAIL|Traceback/m.test(ends(failure.output)) ||
    (RED_CHECK.test(error) && !/expected/i.test(error))
  )
    return undefined;
  const after = asObject(parseIfJson(retry.input));
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => canonicalJson(before[key]) !== canonicalJson(after[key]),
  );
  // A switch that was turned on may grant anything, whatever it is called.
  const mayGrant = (key: string): boolean =>
    isPowerful(key) ||
    (!(key in before) && mayDestroy(retry.name, retry.output)) ||
    (after[key] === true && before[key] !== "true") ||
    isPowerfulValue(String(JSON.stringify(after[key])));
  if (changed.length > 2 || changed.some(mayGrant) || isUnwanted(retry, changed)) return undefined;
  const spoken = new Set(terms(error));
  const key = changed.find(
    (name) =>
      terms(wordsOfName(name)).some((term) => spoken.has(term) && term !== "id") ||
      error.includes(name),
  );
  const values = valuesIn(before, after);
  const complaint = complaintIn(generalError(error, values));
  const advice = key && complaint && adviceFor(key, changed, before, after);
  if (!advice) return undefined;
  return {
    text: `When calling \`${failure.name}\`, ${advice}: otherwise it fails with "${complaint}".`,
    section: "Tool use",
    evidence: error,
    shownEvidence: withoutValuesOf(error, values),
  };
}

/** The text values of these arguments, which an error may echo. */
export function valuesIn(...calls: unknown[]): string[] {
  return calls.flatMap((value) => {
    if (typeof value === "string") return value.length > 2 ? value : [];
    return typeof value === "object" && value
      ? Object.values(value)
          .slice(0, 100)
          .flatMap((each) => valuesIn(each))
      : [];
  });
}

/** The error up to the first clause that names a value of this run. */
function complaintIn(error: string): string | undefined {
  const clauses = error.split(/(?=[,:;] )/);
  const end = clauses.findIndex(
    (clause, at) => RUN_SPECIFIC.test(clause) || (at > 0 && clause.includes("<")),
  );
  const complaint = clauses.slice(0, end < 0 ? undefined : end).join("");
  return complaint.split(" ").length >= 2 ? complaint : undefined;
}

function adviceFor(
  key: string,
  changed: readonly string[],
  before: JsonObject,
  after: JsonObject,
): string | undefined {
  const dropped = changed.find((name) => !(name in after));
  const gained = changed.find((name) => !(name in before));
  if (dropped && gained) return `pass \`${gained}\`, not \`${dropped}\``;
  if (key === dropped) return `leave out \`${key}\``;
  if (key === gained) return `pass \`${key}\``;
  const value = after[key];
  if (kindOf(before[key]) !== kindOf(value)) return `pass \`${key}\` as ${kindOf(value)}`;
  // Another word in its place was a second guess. A date in another layout was not.
  const layout = typeof value === "string" ? layoutOf(value) : undefined;
  return layout && `write \`${key}\` like \`${layout}\``;
}

/** The value itself may be somebody's date of birth. */
function layoutOf(value: string): string | undefined {
  const layout = value
    .replace(/^\d{4}-\d\d-\d\d/, "YYYY-MM-DD")
    .replace(/\d\d:\d\d(:\d\d)?/, (_, seconds) => (seconds ? "hh:mm:ss" : "hh:mm"));
  return /^(?:YYYY-MM-DD)?[T ]?(?:hh:mm(?::ss)?Z?)?$/.test(layout) && layout.length > 1
    ? layout
    : undefined;
}

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "number") return Number.isInteger(value) ? "an integer" : "a number";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}
