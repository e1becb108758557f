import { orError } from "../../errors.js";
import { readFilesAt } from "../../git/read-objects.js";
import { resolveCommit } from "../../git/refs.js";
import { trialOf } from "../../measure/on-trial.js";
import type { Score } from "../../measure/statistics.js";
import type { TaskSet } from "../../measure/tasks.js";
import { stampOf } from "../../measure/training.js";
import type { Usage } from "../../model/model.js";
import { locatePlaybook } from "../../store/location.js";
import { playbookFromBytes } from "../../store/playbook-file.js";
import { openStore, type Store, type StoreOptions } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { type CommandRecord, readRecords, recordCommand } from "../records.js";
import { resolveSettings } from "../settings.js";

interface ScoredPlaybook {
  score: Score;
  set: TaskSet;
  trials: number;
  /** What the agent was given. */
  text: string;
}

/**
 * Gives the function that records a run of `eval`, or null outside a repository. It notes the
 * commit first, since HEAD may move while the tasks run.
 */
export async function openScoreRecord(
  options: StoreOptions & { rev?: string },
  settings: { margin: number },
): Promise<((usage: Usage, scored: ScoredPlaybook | null) => void) | null> {
  if (!locatePlaybook(options.cwd, options.playbook).inRepository) return null;
  const opened = await orError(async () => {
    const store = await openStore(options);
    const commit = await resolveCommit(store.repo, options.rev ?? "HEAD");
    return { store, commit, committed: await renderedAt(store, commit, settings) };
  });
  // Scoring the work tree needs no git, which a container may lack.
  if (opened instanceof Error) {
    options.warn(`This run will be missing from \`ace report\`. ${opened.message}`);
    return null;
  }
  const { store, commit, committed } = opened;
  const entryFor = ({ score, set, trials, text }: ScoredPlaybook): CommandRecord["score"] => ({
    tasks: { name: set.name, digest: set.digest },
    correct: score.correct,
    total: score.total,
    accuracy: score.accuracy,
    interval: score.interval,
    trials,
    ...stampOf({ text, commit }),
    uncommitted: text !== (committed ?? ""),
  });
  return (usage, scored) =>
    recordCommand(store, { command: "eval", usage, score: scored ? entryFor(scored) : undefined });
}

/** An earlier release did not keep what was rendered, but a run's last held-out commit tells. */
export async function readScoredRuns(store: Store): Promise<CommandRecord[]> {
  const records = readRecords(store);
  for (const { training } of records) {
    const last = training?.validations.at(-1);
    if (!last?.commit || last.rendered) continue;
    const text = await renderedAt(store, last.commit, resolveSettings(store.config));
    if (text !== null) last.rendered = shortHash(text);
  }
  return records;
}

/** Null if the commit is gone, or has no such playbook. */
async function renderedAt(
  { repo, path }: Store,
  commit: string | null,
  settings: { margin: number },
): Promise<string | null> {
  const [bytes] = await readFilesAt(repo, commit, [path]);
  return bytes ? trialOf(playbookFromBytes(bytes, path).bullets, settings).text : null;
}
