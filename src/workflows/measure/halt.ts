import { ModelFault } from "../../model/faults.js";
import type { Model } from "../../model/model.js";

/** Ends the whole run. It is no `AceError`, which a stage would take for one task's failure. */
export class Halt extends Error {
  constructor(readonly why: "max-calls" | "max-tokens" | Error) {
    super(`The run stopped: ${why}`);
  }
}

const OUTAGE_CALLS = 3;

/**
 * One call that fails after its retries is one task's bad luck. A row of them is no measurement.
 */
export function haltingOnOutage(model: Model): Model {
  let inARow = 0;
  return {
    ...model,
    async complete(request) {
      try {
        const reply = await model.complete(request);
        inARow = 0;
        return reply;
      } catch (error) {
        const isDown =
          error instanceof ModelFault && error.fault.passing && error.fault.kind !== "blank";
        inARow = isDown ? inARow + 1 : 0;
        throw isDown && inARow >= OUTAGE_CALLS ? new Halt(error) : error;
      }
    },
  };
}
