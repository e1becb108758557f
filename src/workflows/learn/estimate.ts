import { NEAREST, TRAJECTORIES_PER_CURATION } from "../../learn/curate.js";
import { curatorPrompt } from "../../learn/prompts.js";
import { LESSONS_EXPECTED } from "../../learn/together/reflect.js";
import { trailerName } from "../../model/backends.js";
import { functionModel } from "../../model/function.js";
import { sectionsOf } from "../../playbook/sections.js";
import { renderBullet } from "../../render/render.js";
import { snapshotAt } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { countTokens } from "../../text/tokens.js";
import type { Log } from "../../trajectory/read.js";
import { type Context, contextOf } from "../context.js";
import { type LearnRequest, learn } from "./learn.js";

export interface Estimate {
  /** Those that would be read, and those that have taught already. */
  trajectories: number;
  known: number;
  calls: number;
  inputTokens: number;
  outputTokens: number;
  /** What is assumed when runs are read together. Otherwise each run is taken to teach one lesson. */
  lessonsPerCall?: number;
  errors: string[];
}

// What a reply or a lesson holds cannot be known without the call.
const ASSUMED_TOKENS = { reflection: 250, lesson: 100 };

/**
 * The Reflector's prompts are built and counted. The Curator's are worked out for one lesson a
 * trajectory, or a few for each digest.
 */
export async function estimate(
  store: Store,
  logs: readonly Log[],
  options: LearnRequest,
): Promise<Estimate> {
  const context = contextOf(store, options);
  const { models, sections, together } = context.settings;
  const silent = { onStart: undefined, onForecast: undefined, onUneventful: undefined };
  const request = { ...options, ...silent, dryRun: true };
  let reflections = 0;
  const uncalled = withoutCalls(context, () => reflections++);
  const report = await learn(store, { logs }, request, uncalled);
  const count = (...wanted: string[]): number =>
    report.trajectories.filter(({ status }) => wanted.includes(status)).length;
  const trajectories = count("nothing", "learned");
  // After the rules, the Curator's real prompts have been counted already.
  const isTogether = Boolean(models.reflector) && together;
  const expected = isTogether ? reflections * LESSONS_EXPECTED : trajectories;
  const lessons = models.reflector && models.curator ? expected : 0;
  const curations = Math.ceil(
    lessons / (isTogether ? LESSONS_EXPECTED : TRAJECTORIES_PER_CURATION),
  );
  const { playbook } = await snapshotAt(store, "HEAD");
  const { bullets } = playbook;
  const system = countTokens(curatorPrompt(sectionsOf(playbook, sections).map(({ name }) => name)));
  const perBullet =
    countTokens(bullets.map((bullet) => renderBullet(bullet)).join("\n")) / (bullets.length || 1);
  const shown = Math.min(lessons * NEAREST, curations * bullets.length) * perBullet;
  const { calls, inputTokens } = report.usage;
  return {
    trajectories,
    known: count("known"),
    calls: calls + curations,
    inputTokens: Math.round(
      inputTokens + curations * system + shown + lessons * ASSUMED_TOKENS.lesson,
    ),
    outputTokens: calls * ASSUMED_TOKENS.reflection + lessons * ASSUMED_TOKENS.lesson,
    ...(isTogether && { lessonsPerCall: LESSONS_EXPECTED }),
    errors: [...report.errors, ...new Set(report.trajectories.flatMap(({ error }) => error ?? []))],
  };
}

/** Each model keeps its name, by which logs are known, and its calls are counted and not made. */
function withoutCalls(context: Context, onReflection: () => void): Context {
  const counter = functionModel(() => ({ lessons: [], ops: [] }), context.models.usage);
  return {
    ...context,
    async modelFor(role) {
      const spec = context.settings.models[role];
      const complete: typeof counter.complete = (request) => {
        if (role === "reflector") onReflection();
        return counter.complete(request);
      };
      return spec && { ...counter, complete, name: trailerName(spec) };
    },
  };
}
