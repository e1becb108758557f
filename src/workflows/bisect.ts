import { AceError, isAceError, isSystemError } from "../errors.js";
import { commitNamed, isAncestor } from "../git/refs.js";
import { trialOf, withPlaybookOnTrial } from "../measure/on-trial.js";
import { applyOps } from "../playbook/apply.js";
import type { Bullet } from "../playbook/bullet.js";
import type { Op } from "../playbook/delta.js";
import { Draft } from "../playbook/draft.js";
import { opsBetween } from "../playbook/ops.js";
import type { ParsedPlaybook } from "../playbook/parse.js";
import { type Change, survivorsIn, warnIfShallow } from "../store/history.js";
import { readPlaybookFile } from "../store/playbook-file.js";
import { readSnapshot } from "../store/snapshot.js";
import type { Store } from "../store/store.js";
import { commandFailure, neverRan, runWithDeadline } from "../system/run-program.js";
import { shortHash } from "../text/hash.js";
import { clipMiddle, oneLine } from "../text/plain.js";
import { resolveSettings } from "./settings.js";

interface BisectOptions {
  good: string;
  /** By default, the playbook as the work tree has it. */
  bad?: string;
  command: readonly string[];
  timeout?: number;
  cwd: string;
  env: NodeJS.ProcessEnv;
  onRun?(run: { number: number; what: string; passed: boolean }): void;
}

export interface BisectReport {
  /** Null for an edit that no commit of its own holds: in the work tree, or made in a merge. */
  change: Change | null;
  op: Op;
  /** As the op left it. Null if the op took it out. */
  bullet: Bullet | null;
  /** What `ace revert` takes to undo it. Null if there is nothing for it to undo. */
  revertTarget: string | null;
  deltas: number;
  runs: number;
}

interface HistoryStep {
  change: Change | null;
  ops: readonly Op[];
}

const DEFAULT_SECONDS = 3600;

/** Replays the deltas in memory, so that HEAD and the work tree stay where they are. */
export async function bisect(store: Store, options: BisectOptions): Promise<BisectReport> {
  const { start, end, steps, replay } = await stepsBetween(store, options);
  const trials = new Trials(store, options);
  const settings = resolveSettings(store.config);
  if (trialOf(start.bullets, settings).text === trialOf(end.bullets, settings).text)
    throw new AceError(
      "not-found",
      `The playbook renders as it did at ${options.good}, so it is not the cause.`,
    );
  if (await trials.passes(end.bullets, options.bad ?? "as it is now"))
    throw new AceError(
      "not-found",
      `The command passes with the playbook ${options.bad ? `at ${options.bad}` : "as it is"}, so there is nothing to find.`,
    );
  const opsUpTo = (count: number): Op[] => steps.slice(0, count).flatMap(({ ops }) => ops);
  const at = await firstFailing(steps.length, (count) =>
    trials.passes(replay(opsUpTo(count)).bullets(), `after ${count} of ${steps.length} deltas`),
  );
  // Any run that passed shows that there is a good side, and spares this one.
  if (!trials.anyPassed && !(await trials.passes(start.bullets, `at ${options.good}`)))
    throw new AceError(
      "not-found",
      `The command fails at ${options.good} too. Give an earlier --good, or mend the command. ${trials.lastSaid}`.trim(),
    );
  const { change, ops } = steps[at] as HistoryStep;
  const within = (count: number): Draft => replay([...opsUpTo(at), ...ops.slice(0, count)]);
  const place = await firstFailing(ops.length, (count) =>
    trials.passes(within(count).bullets(), `with ${count} of delta ${at + 1}'s ${ops.length} ops`),
  );
  const op = ops[place] as Op;
  const isLive = end.bullets.some(({ id }) => id === op.id);
  const whole = change && (change.delta?.id ?? change.commit.slice(0, 12));
  const target =
    op.op === "add" || (op.op === "vote" && op.helpful > 0) ? (isLive ? op.id : null) : whole;
  return {
    change,
    op,
    bullet: within(place + 1).get(op.id) ?? null,
    revertTarget: change && target,
    deltas: steps.length,
    runs: trials.runs,
  };
}

/** The index of the first item that fails, given that it passes with none and fails with all. */
async function firstFailing(
  length: number,
  passes: (count: number) => Promise<boolean>,
): Promise<number> {
  let [good, bad] = [0, length];
  while (bad - good > 1) {
    const middle = Math.floor((good + bad) / 2);
    if (await passes(middle)) good = middle;
    else bad = middle;
  }
  return good;
}

async function stepsBetween(
  store: Store,
  options: BisectOptions,
): Promise<{
  start: ParsedPlaybook;
  end: ParsedPlaybook;
  steps: HistoryStep[];
  replay(ops: readonly Op[]): Draft;
}> {
  const { repo } = store;
  warnIfShallow(store);
  const [good, bad] = [
    await commitNamed(repo, options.good),
    await commitNamed(repo, options.bad ?? "HEAD"),
  ];
  if (!(await isAncestor(repo, good, bad)))
    throw new AceError(
      "usage",
      `${options.good} is not an ancestor of ${options.bad ?? "HEAD"}. Give a --good that is.`,
    );
  const [before, after] = [await readSnapshot(store, good), await readSnapshot(store, bad)];
  const end = (options.bad ? null : readPlaybookFile(store.file, store.path)) ?? after.playbook;
  const earlier = new Set(before.history.changes.map(({ commit }) => commit));
  const survivors = survivorsIn(after.history.changes);
  const replay = (ops: readonly Op[]): Draft => {
    const draft = new Draft(before.playbook);
    applyOps(draft, ops, survivors);
    return draft;
  };
  const steps: HistoryStep[] = after.history.changes
    .filter(({ commit, ops }) => !earlier.has(commit) && ops.length > 0)
    .map((change) => ({ change, ops: change.ops }));
  const rest = opsBetween(replay(steps.flatMap(({ ops }) => ops)).bullets(), end.bullets);
  if (rest.length > 0) steps.push({ change: null, ops: rest });
  if (steps.length === 0)
    throw new AceError(
      "not-found",
      `No bullet has changed since ${options.good}, so the playbook is not the cause.`,
    );
  return { start: before.playbook, end, steps, replay };
}

/** Runs the command once for each distinct prompt. Most votes leave the prompt as it was. */
class Trials {
  anyPassed = false;
  lastSaid = "";
  private readonly verdicts = new Map<string, boolean>();

  constructor(
    private readonly store: Store,
    private readonly options: BisectOptions,
  ) {}

  get runs(): number {
    return this.verdicts.size;
  }

  async passes(bullets: readonly Bullet[], what: string): Promise<boolean> {
    const trial = trialOf(bullets, resolveSettings(this.store.config));
    const known = this.verdicts.get(shortHash(trial.text));
    if (known !== undefined) return known;
    const passed = await withPlaybookOnTrial(this.store.name, trial, (env) => this.run(env));
    this.verdicts.set(shortHash(trial.text), passed);
    this.anyPassed ||= passed;
    this.options.onRun?.({ number: this.runs, what, passed });
    return passed;
  }

  private async run(trial: NodeJS.ProcessEnv): Promise<boolean> {
    const { command, cwd, env, timeout: seconds = DEFAULT_SECONDS } = this.options;
    const label = "The command";
    try {
      const result = await runWithDeadline(command, {
        label,
        seconds,
        cwd,
        env: { ...env, ...trial },
      });
      if (neverRan(result)) throw commandFailure(label, result);
      const said = clipMiddle(oneLine(`${result.stdout} ${result.stderr}`), 300);
      this.lastSaid = said && `It printed: ${said}`;
      return result.status === 0;
    } catch (error) {
      if (isSystemError(error, "ENOENT"))
        throw new AceError("command-failed", `There is no program ${command[0]} to run.`);
      // A bullet can send an agent round in circles.
      if (!isAceError(error, "command-failed") || !error.data.late) throw error;
      this.store.warn(`${error.message} That counts as a failure.`);
      return false;
    }
  }
}
