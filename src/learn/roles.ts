import pLimit from "p-limit";
import type { Model } from "../model/model.js";
import { byId } from "../playbook/ops.js";
import type { Run, Trajectory } from "../trajectory/trajectory.js";
import type { Curation, Taught } from "./curate.js";
import { LessonGatherer } from "./gather-lessons.js";
import type { Reflection } from "./lesson.js";
import { type ModelReflectorOptions, modelReflector } from "./model-reflector.js";
import { RULES, type RuleOptions, ruleReflector } from "./rule-reflector.js";
import { runToReflect } from "./run-to-reflect.js";
import type { PlaybookState } from "./state.js";

/** Null stands for rules. */
export type RoleModels = Record<"reflector" | "curator", Model | null>;

export interface Roles {
  /** What trailers call the Reflector. */
  reflector: string;
  /** `learnedTo` is how many of the run's raw records have taught already. */
  reflect(
    run: Run,
    learnedTo: number,
    copied?: ReadonlySet<number>,
    beside?: Trajectory,
  ): Promise<Reflection & Taught>;
  /**
   * Curates these together with the lessons of the reflections under way. A call that fails is the
   * error of each one that had a lesson in it.
   */
  curate(taught: readonly Taught[]): Promise<(Curation | Error)[]>;
}

type RoleSettings = RuleOptions &
  Pick<ModelReflectorOptions, "rounds" | "trajectoryChars" | "context"> & { concurrency: number };

export function reflectorName({ reflector }: RoleModels): string {
  return reflector?.name ?? RULES;
}

/**
 * The Reflector sees the playbook as it is now, as the agents did. What the Curator sees keeps up
 * with each commit. Together they make at most `concurrency` calls at once.
 */
export function rolesFor(
  models: RoleModels,
  state: PlaybookState,
  settings: RoleSettings,
  warn: (message: string) => void,
): Roles {
  const { index, rejections, playbook } = state;
  const options = { ...settings, sections: state.sections.map(({ name }) => name) };
  const given = { ...options, bullets: state.shown() };
  const reflector = models.reflector
    ? modelReflector(models.reflector, given)
    : ruleReflector(given);
  const bullets = byId(playbook.bullets);
  const inTurn = pLimit(settings.concurrency);
  const curating = { ...options, model: models.curator, index, rejections, warn, inTurn };
  const gatherer = new LessonGatherer(curating);
  return {
    reflector: reflector.name,
    async reflect(whole, learnedTo, copied, beside) {
      const run = { ...runToReflect(whole, learnedTo, bullets, copied), beside };
      const reflection = inTurn(() => reflector.reflect(run));
      gatherer.expect(run, reflection);
      return { ...(await reflection), run };
    },
    curate: (taught) => gatherer.curate(taught),
  };
}
