import { AceError } from "../errors.js";
import { TRAJECTORIES_PER_CURATION } from "../learn/curate.js";
import type { ViaAgent } from "../model/agents.js";
import type { ModelFault } from "../model/faults.js";
import type { Model, ModelRequest, Usage } from "../model/model.js";
import { countTokens } from "../text/tokens.js";
import { type LimitName, type Limits, limitReached } from "./measure/call-budget.js";
import type { Role } from "./settings.js";

const NO_LESSONS = /"lessons"\s*:\s*\[\s*\]/;

/**
 * Decides whether each model call of one command may start. The command may open several contexts,
 * as `learn --queued` and `learn --refine` do.
 */
export class CallLimit {
  /** The limit that has refused a call. */
  reached: LimitName | null = null;
  /** What a refused call throws. */
  refusal: AceError | null = null;
  readonly givenUp = new Map<ViaAgent, ModelFault>();
  private readonly usages = new Set<Usage>();
  /** Each call that has no reply yet, with the tokens in its prompt. */
  private readonly underWay = new Map<Promise<string>, number>();
  private calls = 0;
  private curations = 0;
  /** Reflections that gave the Curator a lesson, or may yet. */
  private toCurate = 0;

  constructor(private readonly limits: Limits = {}) {}

  /** `isCurated` says that a model will curate what the Reflector finds. */
  guard(model: Model, role: Role, isCurated: boolean): Model {
    const { maxCalls, maxTokens } = this.limits;
    if (maxCalls === undefined && maxTokens === undefined) return model;
    this.usages.add(model.usage);
    const feedsCurator = role === "reflector" && isCurated;
    return {
      ...model,
      complete: async (request) => {
        // What a call under way will cost is only a guess, so it can delay another but not refuse it.
        for (let over = this.over(feedsCurator); over; over = this.over(feedsCurator)) {
          if (this.underWay.size === 0) throw this.refuse(over);
          await Promise.allSettled([Promise.race(this.underWay.keys())]);
        }
        this.calls++;
        if (role === "curator") this.curations++;
        return this.send(model, request, feedsCurator);
      },
    };
  }

  private async send(model: Model, request: ModelRequest, feedsCurator: boolean): Promise<string> {
    const call = model.complete(request);
    this.underWay.set(call, countTokens(request.system) + countTokens(request.user));
    if (feedsCurator) this.toCurate++;
    let hasLessons = false;
    try {
      const reply = await call;
      hasLessons = !NO_LESSONS.test(reply);
      return reply;
    } finally {
      this.underWay.delete(call);
      if (feedsCurator && !hasLessons) this.toCurate--;
    }
  }

  /** Reflections start first, and would otherwise leave no call to place their lessons. */
  private over(leavesRoom: boolean): LimitName | null {
    const owed = Math.ceil(this.toCurate / TRAJECTORIES_PER_CURATION) - this.curations;
    const kept = leavesRoom ? Math.max(0, owed) : 0;
    let tokens = 0;
    for (const { inputTokens, outputTokens } of this.usages) tokens += inputTokens + outputTokens;
    for (const prompt of this.underWay.values()) tokens += prompt;
    const perCall = tokens / (this.calls || 1);
    return limitReached(this.limits, this.calls + kept, tokens + kept * perCall);
  }

  private refuse(limit: LimitName): AceError {
    // The calls were then used up on that fault, which is the cause to tell.
    const [fault] = this.givenUp.values();
    if (fault) return fault;
    this.reached ??= limit;
    this.refusal ??= new AceError("limit-reached", `Stopped at --${limit}.`, { limit });
    return this.refusal;
  }
}
