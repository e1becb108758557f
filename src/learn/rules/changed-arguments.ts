import {
  asObject,
  canonicalJson,
  isObject,
  type JsonObject,
  parseIfJson,
} from "../../text/json.js";
import { terms } from "../../text/words.js";
import { worked } from "../../trajectory/trajectory.js";
import { ends, errorLine, GUESSED_PATH, RED_CHECK } from "../failures.js";
import type { Lesson } from "../lesson.js";
import type { FailedCall } from "./attempts.js";
import { editsFiles } from "./shell.js";
import { generalError, RUN_SPECIFIC } from "./wording.js";

// A value that names nothing was a guess, and the right one is only right for this run.
const WRONG_GUESS =
  /not found|not available|unavailable|does not exist|no such|no match|already|unknown (?:user|id)/i;

/** A tool refused an argument by name, and worked once that argument was changed. */
export function changedArguments({ failure, next, isNew }: FailedCall): Lesson | undefined {
  const before = parseIfJson(failure.input);
  const retry = next.find((step) => step.name === failure.name);
  const error = errorLine(failure.output);
  if (
    !isObject(before) ||
    !retry ||
    !worked(retry) ||
    !isNew(retry) ||
    !error ||
    editsFiles(failure)
  )
    return undefined;
  if (WRONG_GUESS.test(error) || GUESSED_PATH.test(error) || RED_CHECK.test(ends(failure.output)))
    return undefined;
  const after = asObject(parseIfJson(retry.input));
  const changed = Object.keys({ ...before, ...after }).filter(
    (key) => canonicalJson(before[key]) !== canonicalJson(after[key]),
  );
  const spoken = new Set(terms(error));
  const named = changed.filter((key) =>
    terms(key.replace(/([a-z])([A-Z])/g, "$1 $2")).some(
      (term) => spoken.has(term) && term !== "id",
    ),
  );
  const [key] = named;
  const complaint = complaintIn(error);
  if (!key || changed.length > 2 || !complaint) return undefined;
  const advice = adviceFor(key, changed, before, after, error);
  if (!advice) return undefined;
  return {
    text: `When calling \`${failure.name}\`, ${advice}: otherwise it fails with "${complaint}".`,
    section: "Tool use",
    evidence: error,
  };
}

/** The error up to the first clause that names a value of this run. */
function complaintIn(error: string): string | undefined {
  const clauses = generalError(error).split(/(?=[,:;] )/);
  const end = clauses.findIndex((clause) => RUN_SPECIFIC.test(clause) || clause.includes("<"));
  const complaint = clauses.slice(0, end < 0 ? undefined : end).join("");
  return complaint.split(" ").length >= 2 ? complaint : undefined;
}

function adviceFor(
  key: string,
  changed: readonly string[],
  before: JsonObject,
  after: JsonObject,
  error: string,
): string | undefined {
  const dropped = changed.find((name) => !(name in after));
  const gained = changed.find((name) => !(name in before));
  if (dropped && gained) return `pass \`${gained}\`, not \`${dropped}\``;
  if (key === dropped) return `leave out \`${key}\``;
  if (key === gained) return `pass \`${key}\``;
  const value = after[key];
  if (kindOf(before[key]) !== kindOf(value)) return `pass \`${key}\` as ${kindOf(value)}`;
  if (
    typeof value === "string" &&
    value.length < 40 &&
    /\d/.test(value) &&
    /format|pars|invalid/i.test(error)
  )
    return `write \`${key}\` like \`${value}\``;
  // Another word in its place was a second guess. A sum or a list that had to be redone was not.
  return typeof value === "string" ? undefined : `check \`${key}\` first`;
}

function kindOf(value: unknown): string {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "number") return Number.isInteger(value) ? "an integer" : "a number";
  return typeof value === "object" ? "an object" : `a ${typeof value}`;
}
