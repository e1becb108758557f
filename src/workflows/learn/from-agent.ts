import { AceError } from "../../errors.js";
import { currentRef } from "../../git/refs.js";
import { LessonCheck } from "../../learn/check.js";
import type { Vote } from "../../learn/lesson.js";
import type { Proposal } from "../../learn/settle.js";
import { ON_TRIAL } from "../../measure/on-trial.js";
import { BulletIndex } from "../../playbook/bullet-index.js";
import { rejectionsIn } from "../../store/rejections.js";
import type { Store } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { redact } from "../../text/redact.js";
import { wholeRun } from "../../trajectory/trajectory.js";
import { Committer } from "./committer.js";
import { emptyReport, type LearnReport } from "./job.js";
import { Route } from "./route.js";
import { openTicket } from "./ticket.js";

const REFLECTOR = "agent";

/** One conversation with an agent. It is one source, so it has one say on each bullet. */
export interface Proposer {
  id: string;
  name: string;
}

/**
 * What an agent asks for in its own words goes to the review branch, and through the checks for a
 * learned lesson. So, unlike `add`, it lifts no rejection and no hold.
 */
export function proposeLesson(
  store: Store,
  by: Proposer,
  lesson: { text: string; section?: string },
): Promise<LearnReport> {
  const redactPatterns = store.config.redact ?? [];
  const text = redact(lesson.text, redactPatterns);
  const steps = [{ type: "message", role: "assistant", text } as const];
  const run = { trajectory: { format: "ace", steps }, firstNew: 0, used: [] };
  const checked = new LessonCheck(run, { redactPatterns }).one({
    text,
    section: lesson.section ?? "",
    evidence: text,
  });
  if ("reason" in checked)
    throw new AceError("bad-input", `The lesson is refused: ${checked.reason}.`);
  return propose(store, by, {
    intents: [{ action: "add", lesson: { ...checked, evidence: "" } }],
    votes: [],
  });
}

export function proposeVote(store: Store, by: Proposer, vote: Vote): Promise<LearnReport> {
  return propose(store, by, { intents: [], votes: [vote] });
}

async function propose(
  store: Store,
  { id, name }: Proposer,
  proposal: Proposal,
): Promise<LearnReport> {
  if (process.env[ON_TRIAL])
    throw new AceError("usage", "This run is being measured, so it cannot change the playbook.");
  const settings = { review: true };
  const here = { ref: await currentRef(store.repo) };
  const report = emptyReport(store, here, settings, REFLECTOR);
  const route = new Route(store, here, settings);
  const { destination, elsewhere } = await route.open(report);
  const run = wholeRun(
    { format: "ace", steps: [] },
    { id, name, digest: shortHash(id, JSON.stringify(proposal)) },
  );
  const ticket = { ...openTicket({ run, arrival: "" }, REFLECTOR), proposal };
  const known = { index: new BulletIndex(), rejections: new BulletIndex() };
  const alsoRejected = elsewhere ? rejectionsIn(elsewhere) : [];
  await new Committer(store, { destination, settings, known, alsoRejected }).commit([ticket], true);
  await route.close(report);
  return { ...report, trajectories: [ticket.result] };
}
