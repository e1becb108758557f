import { setImmediate } from "node:timers/promises";
import { AceError } from "../../errors.js";
import { Authorship } from "../../playbook/authorship.js";
import { type Bullet, isProven } from "../../playbook/bullet.js";
import type { Op } from "../../playbook/delta.js";
import { Draft } from "../../playbook/draft.js";
import { oppositePairs } from "../../playbook/opposites.js";
import { byId, opsIn } from "../../playbook/ops.js";
import { areScopedApart } from "../../playbook/scope.js";
import { byFullness, findByWords, mayTakeIn, type Pair } from "../../refine/pairs.js";
import {
  type PlannedStep,
  planMerges,
  planPrunes,
  stillFits,
  tokensOf,
} from "../../refine/plan.js";
import { deltasIn } from "../../store/history.js";
import { keptIn } from "../../store/rejections.js";
import type { Snapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import type { Transaction } from "../../store/transaction.js";
import type { Context } from "../context.js";
import type { Settings } from "../settings.js";
import { planFindings, type RefineFinding, type ToReword } from "./findings.js";
import type { RefineModels } from "./with-model.js";

export interface Plan {
  steps: PlannedStep[];
  contradictions: [Bullet, Bullet][];
  /** Bullets that agents ignore, for a person to reword. */
  toReword: ToReword[];
  /** Of the rendered playbook. */
  tokens: { before: number; after: number };
}

// Thousands of commits would take several times as long as finding what goes in them.
const MOST_COMMITS = 20;
const MOST_PASSES = 5;

/** Null when there is no model to judge. */
export async function openRefineModels({
  flags,
  settings,
  models,
  modelFor,
}: Context): Promise<RefineModels | null> {
  const model = await modelFor("curator");
  if (!model && flags.embeddingModel)
    throw new AceError(
      "usage",
      "--embedding-model only finds candidates. Give --model too, to judge them.",
    );
  if (!model) return null;
  const { embeddingModel: name, concurrency } = settings;
  const embedder = name ? { server: await models.server(name), name } : null;
  return { model, embedder, usage: models.usage, concurrency };
}

/** The bullets that no merge or prune may take. */
export function sparedIn(snapshot: Snapshot, margin: number, isUnreviewed = false): Set<string> {
  const authorship = new Authorship(deltasIn(snapshot.history));
  const isSpared = (bullet: Bullet): boolean =>
    // It waits in review to be restored.
    authorship.isOverruled(bullet, margin) ||
    // What a person chose, or what has proved itself, goes only when a person says so.
    (isUnreviewed && (authorship.isPersons(bullet) || isProven(bullet)));
  const spared = snapshot.playbook.bullets.filter(isSpared).map(({ id }) => id);
  return new Set([...keptIn(snapshot), ...spared]);
}

interface PlanOptions {
  /** The steps will land with no review. */
  isUnreviewed?: boolean;
  findings?: readonly RefineFinding[];
}

export async function planRefinement(
  store: Store,
  snapshot: Snapshot,
  judges: RefineModels | null,
  { margin, budget }: Settings,
  { isUnreviewed = false, findings = [] }: PlanOptions = {},
): Promise<Plan> {
  const draft = new Draft(snapshot.playbook);
  const kept = sparedIn(snapshot, margin, isUnreviewed);
  const mayMerge = ({ id, flags }: Bullet): boolean => !kept.has(id) && !flags.includes("pinned");
  // These come first, so that no sound bullet is merged into one that then goes.
  const input = { snapshot, draft, findings, judges, margin, mayChange: mayMerge };
  const { steps, toReword } = await planFindings(store, input);
  const changed = new Set(opsIn(steps).map(({ id }) => id));
  const inUse = [...byId(snapshot.playbook.bullets).values()].filter(
    ({ id, flags }) => !changed.has(id) && !flags.includes("held") && !flags.includes("deprecated"),
  );
  const sorted = await byFullness(inUse);
  let contradictions: Pair[] = [];
  // A merge gives the survivor new neighbours to be judged against. By words, one pass finds all.
  for (let pass = 0; pass < (judges ? MOST_PASSES : 1); pass++) {
    const live = sorted.filter(({ bullet }) => draft.get(bullet.id));
    const found = judges
      ? await (await import("./with-model.js")).findWithModel(store, live, mayMerge, judges)
      : await findByWords(live, mayMerge);
    const merges = planMerges(found.duplicates.filter(mayTakeIn), draft);
    for (const step of merges) steps.push(step);
    contradictions = found.contradictions.filter(([a, b]) => !areScopedApart(a.bullet, b.bullet));
    if (merges.length === 0) break;
  }
  for (const step of planPrunes(draft, { margin, budget, kept })) steps.push(step);
  const tokens = {
    before: tokensOf(snapshot.playbook.bullets, margin),
    after: tokensOf(draft.bullets(), margin),
  };
  if (budget !== undefined && tokens.after > budget)
    store.warn(
      `The pinned and kept bullets alone take ${tokens.after} tokens, which is over the budget.`,
    );
  const standing = contradictions
    .filter((pair) => pair.every(({ bullet }) => draft.get(bullet.id)))
    .map(([a, b]): [Bullet, Bullet] => [a.bullet, b.bullet]);
  const keyOf = (pair: readonly Bullet[]): string => String(pair.map(({ id }) => id).sort());
  const listed = new Set(standing.map(keyOf));
  const opposites = oppositePairs(draft.bullets(), margin).filter(
    (pair) => !listed.has(keyOf(pair)),
  );
  return {
    steps,
    tokens,
    contradictions: [...standing, ...opposites],
    toReword: toReword.filter(({ id }) => draft.get(id)),
  };
}

/** Commits the steps that still fit. */
export async function commitSteps(
  transaction: Transaction,
  planned: readonly PlannedStep[],
): Promise<{ steps: PlannedStep[]; commits: string[] }> {
  const steps: PlannedStep[] = [];
  const commits: string[] = [];
  const perCommit = Math.ceil(planned.length / MOST_COMMITS);
  for (const [at, { ops, why, by }] of planned.entries()) {
    const applied: Op[] = stillFits(ops, transaction.draft)
      ? transaction.apply(
          transaction.newDelta("refine", ops, { note: why, ...(by && { reflector: by }) }),
        ).applied
      : [];
    if (applied.length > 0) steps.push({ ops: applied, why, ...(by && { by }) });
    if ((at + 1) % perCommit !== 0 && at < planned.length - 1) continue;
    const commit = await transaction.commit();
    if (commit) commits.push(commit);
    // Nothing above need wait for the disk, which is when Ctrl-C is noticed.
    await setImmediate();
  }
  return { steps, commits };
}
