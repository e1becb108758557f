import type { Store } from "../../store/store.js";
import { hint, hintOptions } from "../../system/hint.js";
import {
  invocationFor,
  type ModelChoice,
  storeChoice,
  storedChoice,
} from "../../workflows/model-choice.js";
import { NO_MODEL } from "../../workflows/settings.js";
import { AGENT_NAMES, type AgentName } from "../hooks/agents.js";
import { type InstallReport, install } from "../hooks/install.js";
import { hookModel, modelName, modelNote, writeNote } from "../hooks/state.js";

/** What this clone's owner chose before, in `ace setup` and then in each `ace hook install`. */
function earlierChoices(store: Store): ModelChoice[] {
  const hooks = AGENT_NAMES.map((agent) => hookModel(store.repo, agent, store.path));
  return [storedChoice(store), ...hooks].filter((each) => each !== undefined);
}

export function earlierModel(store: Store): ModelChoice | undefined {
  return earlierChoices(store).find((each) => modelName(each) !== null);
}

/** A filter that guards any of the sessions guards them all. */
export function earlierFilter(store: Store): string | undefined {
  return earlierChoices(store).find((each) => each.redactCommand)?.redactCommand;
}

export function isSameModel(one: ModelChoice, other: ModelChoice | undefined): boolean {
  const keys = ["via", "model", "modelCommand", "baseUrl"] as const;
  return other !== undefined && keys.every((key) => one[key] === other[key]);
}

/**
 * Hooks that learn already follow it at once, or they would go on sending logs to the old model.
 * Gives the agents whose hooks had another.
 */
export function keepChoice(store: Store, choice: ModelChoice, env: NodeJS.ProcessEnv): AgentName[] {
  storeChoice(store, choice, env);
  const changed: AgentName[] = [];
  for (const agent of AGENT_NAMES) {
    const earlier = hookModel(store.repo, agent, store.path);
    if (!earlier) continue;
    writeNote(store.repo, modelNote(agent, store.path), { ...choice, holdout: earlier.holdout });
    if (!isSameModel(choice, earlier)) changed.push(agent);
  }
  return changed;
}

/** For a new filter with no new model. Each earlier choice keeps the model that it had. */
export function keepFilter(store: Store, redactCommand: string, env: NodeJS.ProcessEnv): void {
  storeChoice(store, { ...(storedChoice(store) ?? { model: NO_MODEL }), redactCommand }, env);
  for (const agent of AGENT_NAMES) {
    const earlier = hookModel(store.repo, agent, store.path);
    if (earlier) writeNote(store.repo, modelNote(agent, store.path), { ...earlier, redactCommand });
  }
}

export interface HookRequest {
  /** Undefined if nothing was chosen just now. */
  choice: ModelChoice | undefined;
  cwd: string;
  env: NodeJS.ProcessEnv;
  dryRun: boolean;
}

/** As `install`, which replaces the model, the filter and the holdout. This keeps what is not chosen anew. */
export function installAsChosen(
  store: Store,
  agent: AgentName,
  { choice, cwd, env, dryRun }: HookRequest,
): Promise<InstallReport> {
  const earlier = hookModel(store.repo, agent, store.path);
  const chosen = choice ?? earlier ?? storedChoice(store) ?? { model: NO_MODEL };
  const reach = invocationFor(chosen, env, hint("setup", hintOptions(store)));
  const { redactCommand } = chosen;
  const options = { ...reach.flags, redactCommand, holdout: earlier?.holdout };
  // `install` notes the host that the environment names, and this shell may name none.
  const withHost = { ...reach.env, OPENAI_BASE_URL: chosen.baseUrl ?? env.OPENAI_BASE_URL };
  return install(store, agent, { ...options, cwd, env: withHost, dryRun });
}
