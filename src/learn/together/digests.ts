import { indexBy } from "../../lists.js";
import type { BatchRun } from "./batch-run.js";
import type { PatternDigest } from "./pattern-digests.js";
import { runDigest } from "./run-digest.js";
import { describeTrial, givenTo, trialsOf } from "./trial-digests.js";

/**
 * What one call shows. Each run belongs to one digest only, and has been read once that call is
 * answered. So even a single call makes progress, and a call that fails holds up no other's runs.
 */
export interface Digest {
  runs: BatchRun[];
  /** Policies and tool lists that several of its runs were given. */
  shared: string[];
  patterns: PatternDigest[];
  excerpts: { run: BatchRun; text: string; isTrial: boolean }[];
}

/** With the instructions and the bullets, a prompt then has at most about 40,000 characters. */
const MOST_CHARS = 31_000;
const LABEL_CHARS = 10;

export function charsIn({ shared, patterns, excerpts }: Digest): number {
  const texts = [...shared, ...[...patterns, ...excerpts].map(({ text }) => text)];
  return texts.reduce((sum, { length }) => sum + length + LABEL_CHARS, 0);
}

/**
 * Shares a batch out among calls. `idle` has the runs with nothing to show. `inPatterns` has the
 * signatures of the failures that recur, which no run need show by itself.
 */
export function digestsOf(
  batch: readonly BatchRun[],
  patterns: readonly PatternDigest[],
  inPatterns: ReadonlySet<string>,
): { digests: Digest[]; idle: BatchRun[] } {
  const tasks = digestsByTask(batch, inPatterns);
  const taskOf = new Map(tasks.flatMap((task) => task.runs.map((run) => [run, task])));
  for (const pattern of patterns) {
    const homes = pattern.examples.flatMap((run) => taskOf.get(run) ?? []);
    // Patterns keep together, so that the model sees which of them are one mistake.
    const home = homes
      .sort((a, b) => b.patterns.length - a.patterns.length)
      .find((each) => charsIn(each) + pattern.text.length < MOST_CHARS);
    home?.patterns.push(pattern);
  }
  const rankOf = ({ patterns: [first] }: Digest): number =>
    first ? patterns.indexOf(first) : patterns.length;
  const ordered = tasks
    .filter((task) => charsIn(task) > 0)
    .sort((a, b) => a.shared.join().localeCompare(b.shared.join()) || rankOf(a) - rankOf(b));
  const digests: Digest[] = [];
  for (const task of ordered) {
    const at = digests.findIndex((digest) => charsIn(joined(digest, task)) <= MOST_CHARS);
    const digest = digests[at];
    if (digest) digests[at] = joined(digest, task);
    else digests.push(task);
  }
  for (const digest of digests)
    digest.patterns.sort((a, b) => patterns.indexOf(a) - patterns.indexOf(b));
  return { digests, idle: tasks.flatMap((task) => (charsIn(task) === 0 ? task.runs : [])) };
}

function joined(a: Digest, b: Digest): Digest {
  return {
    runs: [...a.runs, ...b.runs],
    shared: [...new Set([...a.shared, ...b.shared])],
    patterns: [...a.patterns, ...b.patterns],
    excerpts: [...a.excerpts, ...b.excerpts],
  };
}

/** The trials of a task that are compared stay in one call. Any other run stands alone. */
function digestsByTask(batch: readonly BatchRun[], inPatterns: ReadonlySet<string>): Digest[] {
  const tasks = indexBy(batch, ({ trajectory: { taskId }, label }) => [
    taskId === undefined ? label : `task ${taskId}`,
  ]);
  const groups = [...tasks.values()].map(trialsOf).filter(({ length }) => length > 0);
  const shown = groups.flat().map(({ run }) => run);
  const given = indexBy(shown, (run) => [givenTo(run)]);
  const compared = groups.map((trials): Digest => {
    const runs = trials.map(({ run }) => run);
    const common = runs.map(givenTo).find((text) => text && (given.get(text)?.length ?? 0) > 1);
    const excerpts = trials.map((trial) => {
      const text = describeTrial(trial, givenTo(trial.run) === common);
      return { run: trial.run, text, isTrial: true };
    });
    return { runs, shared: common ? [common] : [], patterns: [], excerpts };
  });
  const isCompared = new Set(shown);
  const others = batch
    .filter((run) => !isCompared.has(run))
    .map((run): Digest => {
      const text = runDigest(run, inPatterns);
      const excerpts = text ? [{ run, text, isTrial: false }] : [];
      return { runs: [run], shared: [], patterns: [], excerpts };
    });
  return [...compared, ...others];
}
