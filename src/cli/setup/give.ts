import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, join, relative, resolve } from "node:path";
import { orError } from "../../errors.js";
import { AGENTS, type AgentName, type HookedAgent } from "../../integrations/hooks/agents.js";
import { hookModel } from "../../integrations/hooks/state.js";
import { TITLES } from "../../integrations/setup/agent-names.js";
import { type FoundAgents, takesHooks } from "../../integrations/setup/agents.js";
import { blockFiles } from "../../integrations/setup/block-files.js";
import { installAsChosen } from "../../integrations/setup/choice.js";
import { BlockFile } from "../../render/block-file.js";
import { idsInBlock } from "../../render/managed-block.js";
import { instructionText } from "../../store/instruction-files.js";
import type { Store } from "../../store/store.js";
import { counted } from "../../text/plain.js";
import type { ModelChoice } from "../../workflows/model-choice.js";
import { type IntoReport, renderInto } from "../../workflows/render-into.js";
import { describeHookWork, listed } from "../views/setup.js";
import { noteFailure, type SetupState } from "./state.js";

export async function blockStep(state: SetupState, { agents }: FoundAgents): Promise<void> {
  const { guide, args, open, location } = state;
  guide.heading("5. The block");
  if (args.block === false) return guide.say("Left out, as --no-block asks.");
  guide.say(
    "ace keeps the accepted lessons in a marked block of the file that your agent reads, and changes nothing outside the block.",
  );
  const names = agents.map(({ agent }) => agent);
  const files =
    args.into?.map((file) => ({ file, readers: [] })) ??
    blockFiles({ ...location, warn: open.warn }, names, homedir()).map(({ file, readers }) => ({
      file: relative(open.cwd, join(location.root, file)),
      readers: readers.map((agent) => TITLES[agent]),
    }));
  for (const { file, readers } of files) {
    const failure = await orError(() => writeBlock(state, file, readers));
    if (failure) noteFailure(state, failure);
  }
}

async function blockAsItIs(
  { open, location }: SetupState,
  file: string,
): Promise<Pick<IntoReport, "status" | "ids">> {
  const text = instructionText(dirname(resolve(open.cwd, file)), basename(file)) ?? "";
  // To write it again would drop the options that it was made with, such as a budget.
  if (new BlockFile(file, text, location.name).note)
    return { status: "current", ids: idsInBlock(text, location.name) };
  if (!existsSync(location.file)) return { status: "stale", ids: [] };
  return renderInto({ ...open, warn: () => undefined }, file, { dryRun: true });
}

async function writeBlock(state: SetupState, file: string, readers: string[]): Promise<void> {
  const { guide, open, report } = state;
  const place = readers.length > 0 ? `${file}, for ${listed(readers)}` : file;
  let { status, ids } = await blockAsItIs(state, file);
  if (status !== "stale")
    guide.say(`${file} ${status === "current" ? "has the block already" : "imports the block"}.`);
  else if (report.dryRun) guide.say(`Would write the block in ${place}.`);
  else {
    if (!(await guide.confirm(`Write it in ${place}?`))) return;
    ({ status, ids } = await renderInto(open, file, {}));
    guide.say(
      ids.length > 0
        ? `Wrote ${counted(ids.length, "lesson")} in ${file}.`
        : `Wrote an empty block in ${file}. It fills as you accept lessons.`,
    );
  }
  report.blocks.push({ file, status, ids });
}

export async function hooksStep(
  state: SetupState,
  store: Store | null,
  found: FoundAgents,
  choice: ModelChoice | undefined,
): Promise<void> {
  const { guide, args } = state;
  guide.heading("6. Hooks");
  const agents = found.agents.map(({ agent }) => agent).filter(takesHooks);
  if (args.hooks === false) return guide.say("Left out, as --no-hooks asks.");
  if (agents.length === 0)
    return guide.say(
      "None to install. There are hooks for Claude Code, Codex and Gemini CLI, and --agent names one.",
    );
  guide.say(
    "Hooks learn from each session as it ends, and tell you when lessons wait for review. When a command fails in a known way, they remind the agent of the fix.",
  );
  for (const agent of agents) {
    const failure = store
      ? await orError(() => installHooks(state, store, agent, choice))
      : guide.say(`Would install the hooks for ${TITLES[agent]}.`);
    if (failure) noteFailure(state, failure);
  }
}

async function installHooks(
  { guide, open, report }: SetupState,
  store: Store,
  agent: AgentName,
  choice: ModelChoice | undefined,
): Promise<void> {
  const { title, afterInstall }: HookedAgent = AGENTS[agent];
  const { dryRun } = report;
  const planned = await installAsChosen(store, agent, { ...open, choice, dryRun: true });
  const isDone = !planned.changed && hookModel(store.repo, agent, store.path) !== undefined;
  const place = `for ${title}, in ${listed(planned.files)}`;
  if (!isDone && !(await guide.confirm(`Install them ${place}?`))) return;
  // Even with nothing to add, this mends the alias of an ace that has moved.
  const done = dryRun ? planned : await installAsChosen(store, agent, { ...open, choice, dryRun });
  report.hooks.push({ agent, ...done });
  const installed = guide.terminal ? "Installed." : `Installed the hooks ${place}.`;
  const said = dryRun ? `Would install the hooks ${place}.` : installed;
  guide.say(
    `${isDone ? `${title} has the hooks already.` : said} ${describeHookWork(done)}`,
    !isDone && !dryRun && afterInstall,
  );
}
