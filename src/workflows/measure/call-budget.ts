import { setImmediate } from "node:timers/promises";
import { isGeneralFault } from "../../model/faults.js";
import type { Model, Usage } from "../../model/model.js";
import { shortHash } from "../../text/hash.js";
import { Halt, haltingOnOutage } from "./halt.js";

export interface Limits {
  /** Calls to models, and runs of the agent. */
  maxCalls?: number;
  maxTokens?: number;
}

export type LimitName = "max-calls" | "max-tokens";

/** The limit that forbids another call after these, if one does. */
export function limitReached(limits: Limits, calls: number, tokens: number): LimitName | null {
  const { maxCalls = Number.POSITIVE_INFINITY, maxTokens = Number.POSITIVE_INFINITY } = limits;
  if (calls >= maxCalls) return "max-calls";
  return tokens >= maxTokens ? "max-tokens" : null;
}

/** Checks the limits before each call, and keeps each result, so that none is paid for twice. */
export class CallBudget {
  private calls = 0;
  private readonly asked = new Map<string, number>();
  private readonly underWay = new Set<Promise<unknown>>();

  constructor(
    private readonly limits: Limits,
    private readonly usage: Usage,
    /** The results for the step that is not finished yet. What goes in must be redacted. */
    public paidFor: Record<string, unknown> = {},
  ) {}

  async once<Result>(key: readonly string[], call: () => Promise<Result>): Promise<Result> {
    // The same call made twice is two calls, since a model may answer it differently.
    const base = shortHash(...key);
    this.asked.set(base, (this.asked.get(base) ?? 0) + 1);
    const hash = `${base} ${this.asked.get(base)}`;
    if (hash in this.paidFor) return this.paidFor[hash] as Result;
    const { inputTokens, outputTokens } = this.usage;
    const reached = limitReached(this.limits, this.calls, inputTokens + outputTokens);
    if (reached) throw new Halt(reached);
    this.calls++;
    const made = call().then((result) => {
      this.paidFor[hash] = result;
      return result;
    });
    this.underWay.add(made);
    try {
      return await made;
    } catch (error) {
      throw isGeneralFault(error) ? new Halt(error) : error;
    } finally {
      this.underWay.delete(made);
    }
  }

  limit(given: Model): Model {
    const model = haltingOnOutage(given);
    return {
      ...model,
      complete: (request) =>
        this.once([model.name, request.system, request.user], () => model.complete(request)),
    };
  }

  /** The step is finished, so its results will not be asked for again. */
  forget(): void {
    this.paidFor = {};
    this.asked.clear();
  }

  /** Waits for the calls that were made before a halt. */
  async settled(): Promise<void> {
    while (this.underWay.size > 0) {
      await Promise.allSettled(this.underWay);
      await setImmediate();
    }
  }
}
