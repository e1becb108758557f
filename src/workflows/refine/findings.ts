import pLimit from "p-limit";
import { effectsOnRecord } from "../../effect/on-record.js";
import { applyOps } from "../../playbook/apply.js";
import type { Bullet } from "../../playbook/bullet.js";
import { BulletIndex } from "../../playbook/bullet-index.js";
import type { Draft } from "../../playbook/draft.js";
import { renderedOf } from "../../playbook/opposites.js";
import { rewordedIds, updateOp } from "../../playbook/ops.js";
import { type PlannedStep, planPrune } from "../../refine/plan.js";
import { withLocalText } from "../../store/local-bullets.js";
import { rejectionsIn } from "../../store/rejections.js";
import type { Snapshot } from "../../store/snapshot.js";
import type { Store } from "../../store/store.js";
import { redact } from "../../text/redact.js";
import { findStale, whyStale } from "../stale.js";
import type { RefineModels } from "./with-model.js";

/** What something other than refine has found out about a bullet. */
export interface RefineFinding {
  id: string;
  /** `reword` is for a bullet that is right, and that agents ignore. */
  action: "prune" | "reword";
  /** The evidence, as a reviewer will read it. */
  reason: string;
}

/** A bullet that needs new words, which refine could not propose. */
export interface ToReword {
  id: string;
  text: string;
  reason: string;
  /** Why a model gave none. Null if there was no model. */
  problem: string | null;
}

interface FindingsInput {
  snapshot: Snapshot;
  /** The steps are applied to it. */
  draft: Draft;
  findings: readonly RefineFinding[];
  judges: RefineModels | null;
  margin: number;
  mayChange(bullet: Bullet): boolean;
}

/** From the run record: what harms is to be pruned, and what is ignored is to be reworded. */
export async function effectFindings(
  store: Store,
  { playbook: { bullets }, history: { changes } }: Snapshot,
): Promise<RefineFinding[]> {
  const effects = await effectsOnRecord(store, { bullets, changes, wanted: new Set() });
  return effects.flatMap(({ id, verdict, summary }): RefineFinding[] => {
    if (verdict === "harms") return [{ id, action: "prune", reason: `it harms: ${summary}` }];
    return verdict === "ignored"
      ? [{ id, action: "reword", reason: `it is ignored: ${summary}` }]
      : [];
  });
}

/** The steps for stale bullets and for findings. A bullet gets one at most, and a prune comes first. */
export async function planFindings(
  store: Store,
  input: FindingsInput,
): Promise<{ steps: PlannedStep[]; toReword: ToReword[] }> {
  const { snapshot, draft, findings, judges, margin, mayChange } = input;
  const open = new Map(
    renderedOf(snapshot.playbook.bullets, margin)
      .filter(mayChange)
      .flatMap(({ id }) => draft.get(id) ?? [])
      .map((bullet) => [bullet.id, bullet]),
  );
  const take = (wanted: RefineFinding["action"]): { bullet: Bullet; reason: string }[] =>
    findings.flatMap(({ id, action, reason }) => {
      const bullet = action === wanted ? open.get(id) : undefined;
      if (bullet) open.delete(id);
      // It goes into a commit, and may quote a log.
      return bullet ? { bullet, reason: redact(reason, store.config.redact) } : [];
    });
  const steps = take("prune").map(({ bullet, reason }) => planPrune(draft, bullet, reason));
  const rewording = (bullet: Bullet, text: string, why: string): PlannedStep => {
    const op = updateOp(bullet, { ...bullet, text });
    return { ops: applyOps(draft, op ? [op] : []).applied, why };
  };

  const stale = await findStale(store, [...open.values()], snapshot.history);
  for (const { bullet, names, mended } of stale) {
    const why = whyStale(names);
    steps.push(mended ? rewording(bullet, mended, why) : planPrune(draft, bullet, why));
    open.delete(bullet.id);
  }

  const ignored = take("reword");
  const answers = judges && ignored.length > 0 ? await askAll(store, input, judges, ignored) : [];
  const toReword: ToReword[] = [];
  ignored.forEach(({ bullet, reason }, at) => {
    const answer = answers[at];
    if (answer && "text" in answer)
      steps.push({ ...rewording(bullet, answer.text, reason), by: judges?.model.name });
    else
      toReword.push({ id: bullet.id, text: bullet.text, reason, problem: answer?.problem ?? null });
  });
  return { steps, toReword };
}

async function askAll(
  store: Store,
  { snapshot, draft, margin }: FindingsInput,
  { model, concurrency }: RefineModels,
  ignored: readonly { bullet: Bullet; reason: string }[],
): Promise<({ text: string } | { problem: string })[]> {
  const { reword } = await import("./reword.js");
  const options = {
    model,
    redactPatterns: store.config.redact,
    index: new BulletIndex(renderedOf(draft.bullets(), margin)),
    rejections: new BulletIndex(withLocalText(rejectionsIn(snapshot), snapshot.local)),
  };
  // The same runs give the same finding next time, which must not reword the bullet again.
  const tried = new Set(
    snapshot.history.changes.flatMap(({ delta, ops }) =>
      delta?.kind === "refine" && delta.reflector ? rewordedIds(ops) : [],
    ),
  );
  return pLimit(concurrency).map(ignored, ({ bullet, reason }) =>
    tried.has(bullet.id)
      ? { problem: "a model has proposed new words for it once already" }
      : reword(bullet, reason, options),
  );
}
