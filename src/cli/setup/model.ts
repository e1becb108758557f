import { loadConfig } from "../../config/load.js";
import { orError, withRemedy } from "../../errors.js";
import { TITLES } from "../../integrations/setup/agent-names.js";
import type { FoundAgents } from "../../integrations/setup/agents.js";
import {
  earlierFilter,
  earlierModel,
  isSameModel,
  keepChoice,
  keepFilter,
} from "../../integrations/setup/choice.js";
import { AGENT_PROGRAMS, type ViaAgent } from "../../model/agents.js";
import type { Store } from "../../store/store.js";
import { hint } from "../../system/hint.js";
import { findProgram } from "../../system/run-program.js";
import { contextOf } from "../../workflows/context.js";
import { estimate } from "../../workflows/learn/estimate.js";
import {
  chooseModel,
  type DescribedChoice,
  invocationFor,
  type ModelChoice,
  type ModelFlags,
  namesModel,
  storedChoice,
} from "../../workflows/model-choice.js";
import { NO_MODEL } from "../../workflows/settings.js";
import { status } from "../output.js";
import { describeSending, listed, RULES_ONLY } from "../views/setup.js";
import { learnRequest } from "./learn.js";
import type { SetupState } from "./state.js";

const RULES: DescribedChoice = { chosen: { model: NO_MODEL }, description: null };

/** The model that the flags name, if any. One that cannot be reached is refused before any change. */
export async function namedModel(state: SetupState): Promise<DescribedChoice | undefined> {
  const { via, model, modelCommand, timeout } = state.args;
  if (!namesModel({ via, model, modelCommand })) return undefined;
  // With no other flag, `--via none` must not fall back on ACE_MODEL.
  if (via === NO_MODEL && !model && !modelCommand) return RULES;
  return reachable(state, { via, model, modelCommand, timeout }, state.open.env);
}

async function reachable(
  { location: { root }, open: { warn } }: SetupState,
  flags: ModelFlags,
  env: NodeJS.ProcessEnv,
): Promise<DescribedChoice> {
  const project = { root, warn, config: await loadConfig(root) };
  await contextOf(project, { flags, cwd: root, env }).modelFor("reflector");
  return chooseModel(project, { ...flags, env });
}

/**
 * Settles who reads the sessions, and stores that once the person has agreed to what would be sent.
 * Gives undefined if nothing was chosen, which leaves an earlier choice as it is.
 */
export async function modelStep(
  state: SetupState,
  store: Store | null,
  found: FoundAgents,
  named: DescribedChoice | undefined,
): Promise<ModelChoice | undefined> {
  const { guide, args, open, report } = state;
  guide.heading("2. Who reads the sessions");
  const earlier = store ? earlierModel(store) : undefined;
  const redactCommand = args.redactCommand ?? (store ? earlierFilter(store) : undefined);
  let picked = named ?? (await pickModel(state, found, earlier));
  while (picked?.description) {
    const choice = { ...picked.chosen, redactCommand };
    if (await agreesToSend(state, store, found, choice, picked.description)) break;
    guide.say("Nothing was sent.");
    picked = (await pickModel(state, found, undefined)) ?? RULES;
  }
  report.model = picked?.description ?? null;
  if (!report.model) guide.say(RULES_ONLY);
  if (!picked)
    guide.say(
      earlier
        ? "The model that you chose before stays as it is for later sessions. To use it now, name it again."
        : "A model finds more lessons. --via claude, --via codex or --model NAME names one.",
    );
  const choice = picked && { ...picked.chosen, redactCommand };
  if (!store || report.dryRun) return choice;
  if (choice) {
    const changed = keepChoice(store, choice, open.env).map((agent) => TITLES[agent]);
    if (changed.length > 0)
      guide.say(`The hooks for ${listed(changed)} now follow this choice too.`);
  } else if (args.redactCommand) keepFilter(store, args.redactCommand, open.env);
  return choice;
}

interface ModelOption {
  label: string;
  /** Undefined if the person gave no name. */
  choose(): Promise<DescribedChoice | undefined>;
}

/** Undefined if there is nobody to ask, or no model to offer. */
async function pickModel(
  state: SetupState,
  found: FoundAgents,
  earlier: ModelChoice | undefined,
): Promise<DescribedChoice | undefined> {
  const { guide } = state;
  if (!guide.terminal) return undefined;
  const kept = earlier && (await keptOption(state, earlier));
  const others = modelsAtHand(state, found).filter(({ label }) => label !== kept?.label);
  const options = kept ? [kept, ...others] : others;
  if (options.length === 0 && !earlier) return undefined;
  options.push({ label: "No model: rules, on this machine", choose: async () => RULES });
  guide.say(
    "A model finds more lessons than ace's rules do, but it needs parts of your sessions. You will see how much before anything is sent.",
  );
  for (;;) {
    const labels = options.map(({ label }) => label);
    const at = await guide.pick(labels, kept ? 0 : options.length - 1);
    const picked = await orError(() => options[at]?.choose());
    if (picked instanceof Error) guide.say(withRemedy(picked));
    else if (picked) return picked;
  }
}

function viaLabel(agent: ViaAgent): string {
  return `${AGENT_PROGRAMS[agent].title}, on your login, with no API key`;
}

/** Undefined if that model is no longer within reach. */
async function keptOption(
  state: SetupState,
  earlier: ModelChoice,
): Promise<ModelOption | undefined> {
  const kept = await orError(() => {
    const { flags, env } = invocationFor(earlier, state.open.env, hint("setup", state.hints));
    return reachable(state, flags, env);
  });
  if (kept instanceof Error) {
    state.guide.say("The model that you chose before cannot be reached from this shell.");
    return undefined;
  }
  const { via, model } = earlier;
  const label = via && via !== NO_MODEL && !model ? viaLabel(via) : (kept.description ?? "");
  return { label, choose: async () => kept };
}

/** The coding agents come first, and of those the one that is used most. */
function modelsAtHand(state: SetupState, { agents }: FoundAgents): ModelOption[] {
  const { guide, args, open } = state;
  const { env } = open;
  const use = (flags: ModelFlags): Promise<DescribedChoice> =>
    reachable(state, { ...flags, timeout: args.timeout }, env);
  const sessions = (name: ViaAgent): number =>
    agents.find(({ agent }) => agent === name)?.sessions ?? 0;
  const options = (Object.keys(AGENT_PROGRAMS) as ViaAgent[])
    .filter((via) => findProgram(via, env.PATH))
    .sort((a, b) => sessions(b) - sessions(a))
    .map((via): ModelOption => ({ label: viaLabel(via), choose: () => use({ via }) }));
  if (!env.OPENAI_API_KEY && !env.OPENAI_BASE_URL) return options;
  const server = env.OPENAI_BASE_URL ? "at OPENAI_BASE_URL" : "of OpenAI's, with OPENAI_API_KEY";
  const choose = async (): Promise<DescribedChoice | undefined> => {
    const usual = env.ACE_MODEL ? ` [${env.ACE_MODEL}]` : "";
    const model = (await guide.ask(`The model's name?${usual}`)) || env.ACE_MODEL;
    return model ? use({ model }) : undefined;
  };
  return [...options, { label: `A model ${server}`, choose }];
}

/** With --yes, to name the model is to agree. */
async function agreesToSend(
  state: SetupState,
  store: Store | null,
  { logs }: FoundAgents,
  choice: ModelChoice,
  to: string,
): Promise<boolean> {
  const { guide, report } = state;
  status("Counting what would be sent");
  const counted =
    store && logs.length > 0
      ? await estimate(store, logs, await learnRequest(state, store, choice))
      : null;
  guide.disclose(...describeSending(to, choice, counted, state.args));
  const question = counted?.calls ? "Send them?" : "Use it for later sessions?";
  const hasAgreedBefore = store !== null && isSameModel(choice, storedChoice(store));
  const agrees = await guide.confirm(question, hasAgreedBefore);
  if (agrees) report.estimate = counted;
  return agrees;
}
