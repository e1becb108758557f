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
import { hookModel, modelNote, writeNote } from "../hooks/state.js";

/** What this clone's owner chose before, in `ace setup` or else in `ace hook install`. */
export function earlierChoice(store: Store): ModelChoice | undefined {
  const choices = [
    storedChoice(store),
    ...AGENT_NAMES.map((agent) => hookModel(store.repo, agent, store.path)),
  ].filter((each) => each !== undefined);
  if (!choices[0]) return undefined;
  const { model, modelCommand, via, timeout, baseUrl, viaFolder } = choices[0];
  // A filter that guards any of the sessions guards them all.
  const redactCommand = choices.find((each) => each.redactCommand)?.redactCommand;
  return { model, modelCommand, via, timeout, baseUrl, viaFolder, redactCommand };
}

/** Hooks that learn already follow it at once, or they would go on sending logs to the old model. */
export function keepChoice(store: Store, choice: ModelChoice, env: NodeJS.ProcessEnv): void {
  storeChoice(store, choice, env);
  for (const agent of AGENT_NAMES) {
    const earlier = hookModel(store.repo, agent, store.path);
    if (!earlier) continue;
    const note = { ...choice, holdout: earlier.holdout };
    writeNote(store.repo, modelNote(agent, store.path), note);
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
