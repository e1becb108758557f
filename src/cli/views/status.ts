import { AGENTS } from "../../integrations/hooks/agents.js";
import type { NextCommand } from "../../integrations/status/next.js";
import type { BranchState, PlaybookStatus } from "../../integrations/status/playbook.js";
import type { CloneStatus, RepositoryStatus } from "../../integrations/status/status.js";
import { indexBy } from "../../lists.js";
import { counted, oneLine } from "../../text/plain.js";
import { lines, paint } from "./style.js";

const LABEL_WIDTH = 10;
const MOST_FAULTS_SHOWN = 3;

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
  const { path, exists, problems, bullets, tokens, hidden, findings, blocks, review } = status;
  const size = `${counted(bullets, "bullet")}, about ${tokens.toLocaleString("en")} tokens in a prompt`;
  const isRead = problems.length === 0;
  const showsAll = exists && isRead && inRepository;
  const ofKind = (kind: string) => findings.filter((finding) => finding.kind === kind);
  const rest = findings.filter(({ kind }) => kind !== "block" && kind !== "stale");
  const faults = rest.filter(({ level }) => level === "error");
  const outdated = new Set(ofKind("block").map(({ file }) => file));
  const causes = lines(
    hidden.held > 0 && `${hidden.held} held for review`,
    hidden.harmful > 0 && `${hidden.harmful} voted down`,
    hidden.deprecated > 0 && `${hidden.deprecated} deprecated`,
  );
  const waits = lines(
    review.lessons > 0 && counted(review.lessons, "lesson"),
    review.votes > 0 && `votes on ${counted(review.votes, "bullet")}`,
  );
  const title = paint.bold(oneLine(path));
  return [
    exists
      ? `${title}${isRead || bullets > 0 ? `: ${size}` : ""}`
      : `There is no playbook at ${title}.`,
    ...row(
      "Faults",
      ...problems,
      ...faults
        .slice(0, MOST_FAULTS_SHOWN)
        .map((each) => `${each.file}:${each.line}: ${each.message}`),
      faults.length > MOST_FAULTS_SHOWN && `and ${faults.length - MOST_FAULTS_SHOWN} more`,
    ),
    ...row(
      "Warnings",
      rest.length > faults.length && `${rest.length - faults.length} from \`ace check\``,
    ),
    ...row(
      "Review",
      waits.length > 0 ? `${waits.join(" and ")} waiting` : showsAll && "nothing waits",
      ...status.branches.flatMap(describeBranch),
    ),
    ...row("Unsent", status.unsent && `lessons that could not be pushed to ${status.unsent}`),
    ...row("Hidden", causes.length > 0 && causes.join(", ")),
    ...row(
      "Stale",
      ofKind("stale").length > 0 &&
        `${counted(ofKind("stale").length, "bullet names", "bullets name")} a file or script that is gone`,
    ),
    ...row(
      "Blocks",
      ...[...new Set([...blocks, ...outdated])].map((file) =>
        outdated.has(file) ? `${file} is out of date` : file,
      ),
      showsAll && blocks.length + outdated.size === 0 && "none",
    ),
    ...row("Hooks", ...describeHooks(status), showsAll && status.hooks.length === 0 && "none"),
    ...row(
      "Model",
      status.model && `${status.model} reads the sessions for \`ace learn --sessions\``,
    ),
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
  const { mergeDriver, busy, queue, lastRun, lastError } = clone;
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
      lastRun
        ? `last learned at ${when(lastRun.at)}: ${lastRun.summary}`
        : hasHooks && "have not learned from a session yet",
      // An error from before the last run that worked is over.
      lastError &&
        lastError.at >= (lastRun?.at ?? "") &&
        `failed at ${when(lastError.at)}: ${lastError.message}`,
    ),
  ];
  return rows.length > 0 ? [paint.bold("This clone"), ...rows, ""] : [];
}
