import type { Target } from "../../branches/target.js";
import { orError, withRemedy } from "../../errors.js";
import { failuresMet } from "../../learn/failures-met.js";
import { type Failure, type Proposal, sourceOf } from "../../learn/job.js";
import type { Lesson } from "../../learn/lesson.js";
import type { PlaybookState } from "../../learn/state.js";
import { chunks } from "../../lists.js";
import type { Transaction } from "../../store/transaction.js";
import { shortHash } from "../../text/hash.js";
import { factsOf } from "./read-state.js";
import { failedResult, type JobResult, resultOf } from "./result.js";

// Deltas that only vote share a commit. This bounds its size, and what a kill makes you run again.
export const VOTERS_PER_COMMIT = 200;

interface Committed {
  results: JobResult[];
  /** With `postponeVotes`, the proposals that would only vote. They have no result yet. */
  postponed: Proposal[];
}

/**
 * Lands a commit for each proposal that changes a bullet, in order, and then shared commits for
 * those that only vote. It changes no argument but `state`. If the target cannot be written, that
 * is the failure of each proposal.
 */
export async function commitProposals(
  target: Target,
  state: PlaybookState,
  proposals: readonly (Proposal | Failure)[],
  { postponeVotes = false } = {},
): Promise<Committed> {
  const idle: JobResult[] = [];
  const changing: Proposal[] = [];
  const coming = new Set<string | undefined>();
  const hasBullet = ({ signature = "" }: Lesson): boolean =>
    coming.has(signature) || state.hasBulletFor(signature);
  const mayChange = (proposal: Proposal): boolean => {
    for (const { lesson } of proposal.intents) coming.add(lesson.signature);
    const { intents, votes } = proposal;
    return intents.length + votes.length > 0 || failuresMet(proposal).some(hasBullet);
  };
  for (const proposal of proposals) {
    if ("error" in proposal) idle.push(failedResult(proposal));
    else if (mayChange(proposal)) changing.push(proposal);
    else idle.push(unchanged(proposal, "nothing"));
  }
  if (changing.every(({ intents }) => postponeVotes && intents.length === 0))
    return { results: idle, postponed: changing };
  const landed = await orError(() =>
    target.land((transaction) => build(transaction, state, changing, postponeVotes)),
  );
  if (!(landed instanceof Error)) return { ...landed, results: [...idle, ...landed.results] };
  const error = withRemedy(landed);
  const failed = changing.map((each) => ({ ...unchanged(each, "failed"), error }));
  return { results: [...idle, ...failed], postponed: [] };
}

async function build(
  transaction: Transaction,
  state: PlaybookState,
  proposals: readonly Proposal[],
  postponeVotes: boolean,
): Promise<Committed> {
  state.moveTo(factsOf(transaction.base));
  const results: JobResult[] = [];
  const voters: Proposal[] = [];
  for (const proposal of proposals) {
    const result = apply(transaction, state, proposal, { unlessOnlyVotes: true });
    if (result) results.push({ ...result, commit: await transaction.commit() });
    else voters.push(proposal);
  }
  if (postponeVotes) return { results, postponed: voters };
  for (const some of chunks(voters, VOTERS_PER_COMMIT)) {
    const applied = some.flatMap((proposal) => apply(transaction, state, proposal) ?? []);
    const commit = await transaction.commit();
    for (const result of applied)
      results.push(result.ops.length > 0 ? { ...result, commit } : result);
  }
  return { results, postponed: [] };
}

/** Fits a proposal to the playbook as it is now, and applies it. Null if it is passed over. */
function apply(
  transaction: Transaction,
  state: PlaybookState,
  proposal: Proposal,
  { unlessOnlyVotes = false } = {},
): JobResult | null {
  if (state.hasLanded(proposal)) return unchanged(proposal, "known");
  const { ops, refused, held, notices } = state.settle(
    proposal,
    transaction.draft,
    transaction.survivors,
  );
  if (unlessOnlyVotes && ops.length > 0 && ops.every(({ op }) => op === "vote")) return null;
  const { job, reflector } = proposal;
  const [source, { feedback }] = [sourceOf(job), job];
  const delta = transaction.newDelta("learn", ops, {
    source,
    reflector,
    feedback,
    forReview: state.settings.forReview ?? false,
  });
  // Two clones that learn the same log agree on this id, so the delta counts once.
  if (!job.again)
    delta.id = shortHash(delta.playbook, source.id, source.digest, feedback ?? "", reflector);
  const { applied, refused: unfit } = transaction.apply(delta);
  state.record({ ...delta, ops: applied }, transaction.draft);
  const reasons = unfit.map(({ op, reason }) => ({ text: `${op.op} ${op.id}`, reason }));
  return {
    ...unchanged(proposal, applied.length > 0 ? "learned" : "nothing"),
    ops: applied,
    held,
    ...(Object.keys(notices).length > 0 && { notices }),
    refused: [...proposal.refused, ...refused, ...reasons],
  };
}

function unchanged({ job, diagnosis, refused }: Proposal, status: JobResult["status"]): JobResult {
  return { ...resultOf(job, status), diagnosis, refused: [...refused] };
}
