import { AGENTS, type AgentName, type HookedAgent } from "../../integrations/hooks/agents.js";
import type { Drained } from "../../integrations/hooks/drain.js";
import type { InstallReport } from "../../integrations/hooks/install.js";
import type { HookStatus } from "../../integrations/hooks/status.js";
import { counted, oneLine } from "../../text/plain.js";
import { DRY_RUN, describeSetup } from "./edit.js";
import { lines } from "./style.js";

/** Here and below, `forPlaybook` is the `-p` that a hint needs. */
export function describeInstall(
  agent: AgentName,
  { files, changed, model, redactCommand, holdout, setup }: InstallReport,
  dryRun?: boolean,
  forPlaybook = "",
): string[] {
  const { title, afterInstall }: HookedAgent = AGENTS[agent];
  return lines(
    ...describeSetup(setup),
    oneLine(
      changed
        ? `${dryRun ? "Would put" : "Put"} the hooks in ${files.join(" and ")}.`
        : `${files.join(" and ")} ${files.length > 1 ? "have" : "has"} the hooks already.`,
    ),
    `${title} gets the playbook as each session starts, and a bullet again when its failure happens. When a session ends, its lessons wait for \`ace review${forPlaybook}\`.`,
    model
      ? `The hooks learn with ${model}, which will see the redacted logs.`
      : "The hooks learn by rules, with no model. The logs stay on this machine, even if a key is set; --via or --model names one.",
    redactCommand && oneLine(`Each log goes through \`${redactCommand}\` first.`),
    holdout !== null &&
      `${describeHoldout(holdout, forPlaybook)} Install again without --holdout to end that.`,
    changed && afterInstall,
    dryRun && DRY_RUN,
  );
}

function describeHoldout(share: number, forPlaybook: string): string {
  const percent = Number((share * 100).toPrecision(6));
  return `Each bullet that is not pinned is withheld from ${percent}% of sessions, for \`ace effect${forPlaybook}\` to compare.`;
}

export function describeUninstall(
  agent: AgentName,
  files: readonly string[],
  dryRun?: boolean,
): string[] {
  if (files.length === 0) return [`${AGENTS[agent].title} has no hooks for this playbook.`];
  return [oneLine(`Took the hooks out of ${files.join(" and ")}.`), ...(dryRun ? [DRY_RUN] : [])];
}

function describeInstalled(hooks: HookStatus["installed"][number], forPlaybook: string): string {
  const { agent, file, missing, learns, model, redactCommand, holdout } = hooks;
  const filter = redactCommand ? `, after \`${redactCommand}\`` : "";
  const work = learns
    ? `learning ${model ? `with ${model}` : "by rules"}${filter}.`
    : `only supplying the playbook. \`ace hook install ${agent}${forPlaybook}\` lets them learn in this clone.`;
  const update =
    missing.length > 0
      ? ` \`ace hook install ${agent}${forPlaybook}\` adds those for ${missing.join(", ")}.`
      : "";
  const trial = holdout === null ? "" : ` ${describeHoldout(holdout, forPlaybook)}`;
  return oneLine(`${AGENTS[agent].title}: in ${file}, ${work}${trial}${update}`);
}

export function describeStatus(status: HookStatus, forPlaybook = ""): string[] {
  const { installed, notHere, waiting, queued, lastRun, lastError } = status;
  const when = (at: string): string => `${at.slice(0, 16).replace("T", " ")} UTC`;
  return lines(
    ...installed.map((hooks) => describeInstalled(hooks, forPlaybook)),
    ...notHere.map(
      (agent) =>
        `${AGENTS[agent].title} finds no hooks if it starts in this folder. Run \`ace hook install ${agent}${forPlaybook}\` here.`,
    ),
    installed.length === 0 &&
      `No hooks are installed. \`ace hook install claude|codex|gemini${forPlaybook}\` adds them.`,
    waiting.length + queued === 0
      ? "The queue is empty."
      : `Queue: ${counted(waiting.length, "log")} for \`ace hook drain\`, and ${counted(queued, "trajectory", "trajectories")} for \`ace learn --queued${forPlaybook}\`.`,
    ...waiting.map(
      ({ transcript, at, tries, notBefore }) =>
        `  ${oneLine(transcript)} (since ${when(at)}${tries > 0 ? `, failed ${counted(tries, "time")}` : ""}${notBefore ? ", and its session has not ended" : ""})`,
    ),
    lastRun && `Last learned at ${when(lastRun.at)}: ${lastRun.summary}.`,
    lastError
      ? `Last error, at ${when(lastError.at)}: ${oneLine(lastError.message)}`
      : "There has been no error.",
  );
}

export function describeDrained(drained: readonly Drained[]): string[] {
  if (drained.length === 0) return ["No log is waiting."];
  return drained.flatMap(({ transcript, summary, error }) =>
    error ? [] : [`${oneLine(transcript)}: ${summary}.`],
  );
}
