import { asName } from "../text/json.js";
import type { ToolStep } from "./trajectory.js";

/** The calls that share an id. */
interface Calls {
  steps: ToolStep[];
  /** How many of them have had their result. */
  answered: number;
  /** The reply that the last of them was in, where the format gives replies an id. */
  reply?: unknown;
  /** How many times a call was written again, and taken for the same one. */
  repeats: number;
  /** The last step, if it began as a result: whether its call is still to come, or has come. */
  early?: "waiting" | "joined";
}

// A repeat is a few records away. The bound keeps the search linear.
const NEAR = 200;

/**
 * Pairs calls with results. An id may be empty or used again, a record may be
 * written twice, and a result may be written before its call.
 */
export class CallPairs {
  private readonly byId = new Map<string, Calls>();
  /** Calls that are the same as one that had its result. Only a result shows them to be retries. */
  private readonly doubtful = new Set<ToolStep>();

  /** Gives the step that this call is in the log as already, or else `call`, which is new. */
  call(id: unknown, call: ToolStep, reply?: unknown): ToolStep {
    const calls = this.callsWith(id);
    const known = asName(id ?? "") ? this.knownAs(calls, call, reply) : undefined;
    if (!known) {
      calls.steps.push(call);
      calls.early = undefined;
    }
    calls.reply = reply;
    return known ? Object.assign(known, { name: call.name, input: call.input }) : call;
  }

  /**
   * Gives the step that this result belongs to: the oldest open call with its id, or else `alone`,
   * which is new. A result that is written twice goes to the same step.
   */
  result(id: unknown, alone: ToolStep): ToolStep {
    const calls = this.callsWith(id);
    const [open, last] = [calls.steps[calls.answered], calls.steps.at(-1)];
    if (open) {
      calls.answered++;
      return open;
    }
    if (last && asName(id ?? "")) {
      if (last.output === alone.output) return last;
      if (calls.early === "joined") {
        // The call has a result of its own, so the early one was from a call that the log lacks.
        calls.early = undefined;
        return last;
      }
    }
    calls.answered = calls.steps.push(alone);
    if (last && calls.repeats > 0) {
      calls.repeats--;
      return Object.assign(alone, { name: last.name, input: last.input });
    }
    calls.early = "waiting";
    return alone;
  }

  /** Whether this step only repeats a call that had its result. */
  isLeftOver(step: ToolStep): boolean {
    return this.doubtful.has(step) && step.output === undefined;
  }

  private knownAs(calls: Calls, call: ToolStep, reply: unknown): ToolStep | undefined {
    const last = calls.steps.at(-1);
    if (!last) return undefined;
    if (calls.early === "waiting" && [call.name, "tool"].includes(last.name)) {
      calls.early = "joined";
      return last;
    }
    const isSame = ({ name, input, agent }: ToolStep): boolean =>
      name === call.name && input === call.input && agent === call.agent;
    const isSameReply = reply !== undefined && reply === calls.reply;
    // A reply that is streamed may be written first with its arguments still empty.
    const isFilledIn = isSameReply && last.name === call.name && last.input === "{}";
    const repeated =
      isFilledIn || (isSameReply && isSame(last))
        ? last
        : calls.steps.slice(-NEAR).find((step) => step.output === undefined && isSame(step));
    if (repeated) calls.repeats++;
    else if (isSame(last)) this.doubtful.add(call);
    return repeated;
  }

  private callsWith(id: unknown): Calls {
    const key = asName(id ?? "");
    const calls = this.byId.get(key) ?? { steps: [], answered: 0, repeats: 0 };
    this.byId.set(key, calls);
    return calls;
  }
}
