import type { JsonObject } from "../../text/json.js";

/** `find`, for a run that is asked again as each record joins it. No record is tested twice. */
export function firstRecord(
  passes: (record: JsonObject) => unknown,
): (run: readonly JsonObject[]) => JsonObject | undefined {
  const failed = new WeakMap<readonly JsonObject[], number>();
  return (run) => {
    let at = failed.get(run) ?? 0;
    while (at < run.length && !passes(run[at] as JsonObject)) at++;
    failed.set(run, at);
    return run[at];
  };
}
