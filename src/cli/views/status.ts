import { AGENTS } from "../../integrations/hooks/agents.js";
import type { BlockState } from "../../integrations/status/blocks.js";
import type { NextCommand } from "../../integrations/status/next.js";
import type {
  BranchState,
  ItemCounts,
  PlaybookStatus,
} from "../../integrations/status/playbook.js";
import type { CloneStatus, RepositoryStatus } from "../../integrations/status/status.js";
import { indexBy } from "../../lists.js";
import { counted, oneLine } from "../../text/plain.js";
import { lines, paint } from "./style.js";

const LABEL_WIDTH = 10;
const MOST_FAULTS_SHOWN = 3;
const BLOCK_STATES: Record<BlockState["state"], string> = {
  current: "is up to date",
  outdated: "is out of date",
  frozen: "gains no new lessons; `ace check` says why",
  damaged: "cannot be read, and is not updated",
  conflicted: "has conflict markers in its block",
  unknown: "cannot be judged until the playbook's conflict is settled",
};

const MENDED_BY_REQUEST = "on a protected branch, the next --pr carries the mend by itself";

/** Nothing if there is nothing to say. */
function row(label: string, ...said: (string | false | null | undefined)[]): string[] {
  return lines(...said).map(
    (text, at) => `  ${(at === 0 ? `${label}:` : "").padEnd(LABEL_WIDTH)}${oneLine(text)}`,
  );
}

export function describeRepository({ playbooks, clone }: RepositoryStatus): string[] {
  const hasHooks = playbooks.some(({ hooks }) => hooks.length > 0);
  const hasPlaybook = playbooks.some(({ exists }) => exists);
  return [
    ...playbooks.flatMap((playbook) => [...describePlaybook(playbook, clone !== null), ""]),
    ...(clone ? describeClone(clone, hasHooks, hasPlaybook) : ["This is no Git repository.", ""]),
  ];
}

export function describeNext(next: NextCommand | null): string {
  return next ? `Next: \`${next.command}\` ${next.does}.` : "Nothing needs doing.";
}

function describePlaybook(status: PlaybookStatus, inRepository: boolean): string[] {
  const { exists, problems, hidden, findings, blocks, hooks, unsent, model } = status;
  // Of a playbook that could not be read, "none" might be untrue.
  const saysNone = exists && inRepository && problems.length === 0;
  const stale = findings.filter(({ kind }) => kind === "stale").length;
  const causes = lines(
    hidden.held > 0 && `${hidden.held} held for review`,
    hidden.harmful > 0 && `${hidden.harmful} voted down`,
    hidden.deprecated > 0 && `${hidden.deprecated} deprecated`,
  );
  const [waits, requested] = [describeItems(status.review), describeItems(status.requested)];
  const rendered = status.bullets - hidden.held - hidden.harmful - hidden.deprecated;
  return [
    describeSize(status),
    ...describeFaults(status),
    ...row(
      "Conflict",
      ...status.unmerged.map(
        ({ path, status, conflicts }) =>
          status === "conflict" && `${path} needs a person, for ${conflicts.join(", ")}`,
      ),
    ),
    ...row(
      "Review",
      waits !== "" && `${waits} waiting`,
      requested !== "" && `${requested} in a pushed request, which waits to be merged`,
      saysNone && waits + requested === "" && "nothing waits",
      ...status.branches.flatMap(describeBranch),
    ),
    ...row("Unsent", unsent && `lessons that could not be pushed to ${unsent}`),
    ...row("Hidden", causes.length > 0 && causes.join(", ")),
    ...row(
      "Stale",
      stale > 0 &&
        `${counted(stale, "bullet names", "bullets name")} a file or script that is gone`,
    ),
    ...row(
      "Blocks",
      ...blocks.map((block) => describeBlock(block, rendered)),
      blocks.some(({ mendedByRequest }) => mendedByRequest) &&
        (blocks.some(({ mendedByRequest, uncommitted }) => mendedByRequest && uncommitted)
          ? `${MENDED_BY_REQUEST}, so you can drop this change to the block`
          : MENDED_BY_REQUEST),
      saysNone && blocks.length === 0 && "none",
    ),
    ...row("Hooks", ...describeHooks(status), saysNone && hooks.length === 0 && "none"),
    ...row("Model", model && `${model} reads the sessions for \`ace learn --sessions\``),
  ];
}

function describeItems({ lessons, votes }: ItemCounts): string {
  return lines(
    lessons > 0 && counted(lessons, "lesson"),
    votes > 0 && `votes on ${counted(votes, "bullet")}`,
  ).join(" and ");
}

/** `rendered` is how many bullets a prompt has. */
function describeBlock(
  { file, state, bullets, uncommitted }: BlockState,
  rendered: number,
): string {
  const isSound = state === "current" || state === "frozen";
  const share =
    isSound && bullets < rendered ? `, with ${bullets} of ${counted(rendered, "bullet")},` : "";
  return `${file}${share} ${BLOCK_STATES[state]}${isSound && uncommitted ? "; commit the file" : ""}`;
}

function describeSize({ path, exists, problems, bullets, tokens }: PlaybookStatus): string {
  const title = paint.bold(oneLine(path));
  if (!exists) return `There is no playbook at ${title}.`;
  if (bullets === 0) return problems.length > 0 ? title : `${title}: no bullet yet`;
  return `${title}: ${counted(bullets, "bullet")}, about ${tokens.toLocaleString("en")} tokens in a prompt`;
}

/** Stale bullets and blocks have rows of their own. */
function describeFaults({ problems, findings }: PlaybookStatus): string[] {
  const others = findings.filter(({ kind }) => kind !== "block" && kind !== "stale");
  const faults = others.filter(({ level }) => level === "error");
  const [more, warnings] = [faults.length - MOST_FAULTS_SHOWN, others.length - faults.length];
  const shown = faults
    .slice(0, MOST_FAULTS_SHOWN)
    .map(({ file, line, message }) => `${file}:${line}: ${message}`);
  return [
    ...row("Faults", ...problems, ...shown, more > 0 && `and ${more} more`),
    ...row("Warnings", warnings > 0 && `${warnings}, which \`ace check\` lists`),
  ];
}

function describeBranch({
  branch,
  base,
  needsSync,
  onRemote,
  unpushed,
  pending,
}: BranchState): string[] {
  const state = pending === 0 ? `has nothing left that ${base} lacks` : `is behind ${base}`;
  return lines(
    needsSync && `${branch} ${state}, and needs a sync`,
    unpushed && `${branch} differs from the remote's copy`,
    onRemote && !needsSync && !unpushed && `${branch} is pushed, to be merged into ${base}`,
  );
}

function describeHooks({ hooks }: PlaybookStatus): string[] {
  return [...indexBy(hooks, ({ agent }) => [agent]).values()].flatMap((files) =>
    files.slice(0, 1).map(({ agent, learns, model }) => {
      const work = learns
        ? `learning ${model ? `with ${model}` : "by rules"}`
        : "only giving the playbook, as they are not set up in this clone";
      const missing = [...new Set(files.flatMap((each) => each.missing))].join(", ");
      return `${AGENTS[agent].title}, ${work}${missing && `; none for ${missing}`}`;
    }),
  );
}

function describeClone(clone: CloneStatus, hasHooks: boolean, hasPlaybook: boolean): string[] {
  const { mergeDriver, busy, queue, lastSession, lastRun, lastError } = clone;
  const when = (at: string): string => `${at.slice(0, 16).replace("T", " ")} UTC`;
  const queued = lines(
    queue.trajectories > 0 &&
      `${counted(queue.trajectories, "trajectory", "trajectories")} that could not be learned yet`,
    queue.logs > 0 && `${counted(queue.logs, "log")} from the hooks`,
  );
  const rows = [
    ...row(
      "Git",
      busy,
      hasPlaybook &&
        !mergeDriver &&
        "the merge driver is not registered, so playbooks merge by line",
    ),
    ...row("Queue", ...queued, hasPlaybook && queued.length === 0 && "empty"),
    ...row(
      "Hooks",
      lastSession && `last ran in a session at ${when(lastSession)}`,
      lastRun
        ? `last learned at ${when(lastRun.at)}: ${lastRun.summary}`
        : hasHooks && `have not ${lastSession ? "learned from one" : "run"} yet`,
      // An error from before the last run that worked is over.
      lastError &&
        lastError.at >= (lastRun?.at ?? "") &&
        `failed at ${when(lastError.at)}: ${lastError.message}`,
    ),
  ];
  return rows.length > 0 ? [paint.bold("This clone"), ...rows, ""] : [];
}
