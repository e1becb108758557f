import { reviewBranch } from "../../branches/target.js";
import { AceError } from "../../errors.js";
import { LessonCheck } from "../../learn/check.js";
import type { Proposal } from "../../learn/job.js";
import type { Vote } from "../../learn/lesson.js";
import { type Redaction, redactMessage } from "../../learn/redact-run.js";
import { ON_TRIAL } from "../../measure/on-trial.js";
import type { Store } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { redact } from "../../text/redact.js";
import { wholeRun } from "../../trajectory/trajectory.js";
import { resolveSettings } from "../settings.js";
import { commitProposals } from "./commit.js";
import { readState } from "./read-state.js";
import type { LearnReport } from "./report.js";

/** One conversation with an agent. It is one source, so it has one say on each bullet. */
export interface Proposer {
  id: string;
  name: string;
}

export type AgentReport = Pick<LearnReport, "trajectories" | "patterns" | "branch" | "errors">;

/**
 * What an agent asks for in its own words goes to the review branch, and through the checks for a
 * learned lesson. So, unlike `add`, it lifts no rejection and no hold.
 */
export async function proposeLesson(
  store: Store,
  by: Proposer,
  { text: given, section: title = "" }: { text: string; section?: string },
  filter: Omit<Redaction, "patterns">,
): Promise<AgentReport> {
  const { redactPatterns } = resolveSettings(store.config);
  const text = await redactMessage(given, { ...filter, patterns: redactPatterns });
  const section = redact(title, redactPatterns);
  const steps = [{ type: "message", role: "assistant", text } as const];
  const run = { trajectory: { format: "ace", steps }, firstNew: 0, used: [] };
  const checked = new LessonCheck(run, { redactPatterns }).one({ text, section, evidence: text });
  if ("reason" in checked)
    throw new AceError("bad-input", `The lesson is refused: ${checked.reason}.`);
  const lesson = { ...checked, evidence: "" };
  return commitForReview(store, by, { intents: [{ action: "add", lesson }], votes: [] });
}

export function proposeVote(store: Store, by: Proposer, vote: Vote): Promise<AgentReport> {
  return commitForReview(store, by, { intents: [], votes: [vote] });
}

async function commitForReview(
  store: Store,
  by: Proposer,
  change: Pick<Proposal, "intents" | "votes">,
): Promise<AgentReport> {
  if (process.env[ON_TRIAL])
    throw new AceError("usage", "This run is being measured, so it cannot change the playbook.");
  const target = await reviewBranch(store, {}, "learn");
  const settings = resolveSettings(store.config, { review: true });
  const state = await readState(store, target, { flags: { review: true }, settings });
  const source = { ...by, digest: shortHash(by.id, JSON.stringify(change)) };
  const job = { run: wholeRun({ format: "ace", steps: [] }, source), arrival: "" };
  const proposal = { ...change, job, reflector: "agent", refused: [] };
  const { results } = await commitProposals(target, state, [proposal]);
  await target.publish();
  return { trajectories: results, patterns: [], branch: target.name, errors: [] };
}
