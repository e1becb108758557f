import { asObjects } from "../../text/json.js";
import { textOf } from "../content.js";
import type { Transcript } from "../transcript.js";

/** Adds what a tau benchmark's grader wanted done and said, one to a line, to a run that has ended. */
export function readExpectedActions(
  { trajectory: { outcome } }: Transcript,
  actions: unknown,
  toTell: unknown,
): void {
  if (!outcome || !Array.isArray(actions)) return;
  const calls = asObjects(actions).map(({ name, kwargs, arguments: args, requestor }) =>
    `${requestor === "user" ? "By the user: " : ""}${textOf(name)} ${textOf(kwargs ?? args)}`.trim(),
  );
  outcome.expected = [
    ...(calls.length > 0 ? calls : ["No call that changes anything."]),
    ...(Array.isArray(toTell) ? toTell : []).map((fact) => `Tell the user: ${textOf(fact)}`),
  ].join("\n");
}
