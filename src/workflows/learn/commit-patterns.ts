import type { Target } from "../../branches/target.js";
import type { RunRecord } from "../../effect/run-record.js";
import type { Intent } from "../../learn/curate.js";
import type { Refusal } from "../../learn/lesson.js";
import { lessonsAcross } from "../../learn/patterns/lessons.js";
import { keyOf } from "../../learn/patterns/origins.js";
import type { PatternLesson } from "../../learn/patterns/pattern-lesson.js";
import { type Packages, ROOT } from "../../learn/scopes/packages.js";
import type { PlaybookState } from "../../learn/state.js";
import type { Delta, Op } from "../../playbook/delta.js";
import type { Transaction } from "../../store/transaction.js";
import { shortHash } from "../../text/hash.js";
import { factsOf } from "./read-state.js";

/** What came of one lesson that rests on several runs. */
export interface PatternResult {
  sources: NonNullable<Delta["sources"]>;
  ops: Op[];
  /** Why each held bullet is, by id. */
  held: Record<string, string>;
  /** What happened to each bullet that has left the prompt, or would have, by id. */
  notices?: Record<string, string>;
  refused: Refusal[];
  commit: string | null;
}

/** What such a lesson would change, and the runs that it rests on. */
export interface PatternProposal {
  intents: readonly Intent[];
  sources: PatternLesson["sources"];
}

// A trailer names the newest of them, which is far more than a revert needs.
const MOST_SOURCES = 100;

/** The rules' lessons from the record, if a run that was given supports them and they are new. */
export function proposePatterns(
  record: RunRecord,
  state: PlaybookState,
  packages?: Packages,
): PatternProposal[] {
  if (record.given.size === 0) return [];
  const given = new Set(record.given);
  record.given.clear();
  return lessonsAcross(record.all())
    .filter(({ sources }) => sources.some(({ id }) => given.has(id)))
    .map(({ site, ...lesson }) => {
      // The record outlives a package that is moved.
      const stands = site?.folders.every((folder) => folder === ROOT || packages?.has(folder));
      return stands ? { ...lesson, site } : lesson;
    })
    .filter((lesson) => state.isNews(lesson) || state.hasSpread(lesson))
    .map(({ sources, ...lesson }) => ({ intents: [{ action: "add", lesson }], sources }));
}

/** Lands a commit for each, which names its runs. */
export async function commitPatterns(
  target: Target,
  state: PlaybookState,
  proposals: readonly PatternProposal[],
  reflector: string,
): Promise<PatternResult[]> {
  if (proposals.length === 0) return [];
  return target.land(async (transaction) => {
    state.moveTo(factsOf(transaction.base));
    const results: PatternResult[] = [];
    for (const proposal of proposals) {
      const result = apply(transaction, state, proposal, reflector);
      const commit = await transaction.commit();
      if (result.ops.length + result.refused.length > 0) results.push({ ...result, commit });
    }
    return results;
  });
}

function apply(
  transaction: Transaction,
  state: PlaybookState,
  proposal: PatternProposal,
  reflector: string,
): Omit<PatternResult, "commit"> {
  const sources = proposal.sources
    .slice(-MOST_SOURCES)
    .map(({ id, name, place }) => ({ id, name, place }));
  const { draft, survivors } = transaction;
  const { ops, notices, ...settled } = state.settleAcross(proposal.intents, draft, survivors);
  const forReview = state.settings.forReview ?? false;
  const delta = transaction.newDelta("learn", ops, { sources, reflector, forReview });
  const keys = proposal.intents.map(({ lesson }) => keyOf(lesson) ?? lesson.text);
  // Two clones that learn from the same runs agree on this id, so the delta counts once.
  delta.id = shortHash(delta.playbook, reflector, ...keys, ...sources.map(({ id }) => id));
  const { applied } = transaction.apply(delta);
  state.record({ ...delta, ops: applied }, draft);
  return { sources, ...settled, ...(Object.keys(notices).length > 0 && { notices }), ops: applied };
}
