import type { ReviewOptions } from "../../branches/target.js";
import { branchName, currentRef, resolveCommit } from "../../git/refs.js";
import type { FoundAgents } from "../../integrations/setup/agents.js";
import { earlierFilter } from "../../integrations/setup/choice.js";
import type { Store } from "../../store/store.js";
import { hint } from "../../system/hint.js";
import { counted } from "../../text/plain.js";
import { CallLimit } from "../../workflows/call-limit.js";
import { type LearnRequest, learn } from "../../workflows/learn/learn.js";
import { withStop } from "../../workflows/learn/stopped.js";
import { invocationFor, type ModelChoice } from "../../workflows/model-choice.js";
import { applyDecisions, decisionsFrom, openReview } from "../../workflows/review/review.js";
import { type Flags, flagsIn, NO_MODEL } from "../../workflows/settings.js";
import { askReviewer } from "../ask-reviewer.js";
import { status } from "../output.js";
import { describeFailures, describeUsage } from "../views/learn.js";
import { describeStop } from "../views/limits.js";
import { describeItem, describeReview, NOTHING_WAITS } from "../views/review.js";
import { describeLearned } from "../views/setup.js";
import { Unanswered } from "./guide.js";
import { noteFailure, type SetupState } from "./state.js";

/** As `ace learn --sessions` would ask. */
export async function learnRequest(
  { open, hints, report, args }: SetupState,
  store: Store,
  choice: ModelChoice,
): Promise<LearnRequest> {
  const { flags, env } = invocationFor(choice, open.env, hint("setup", hints));
  // A dry run makes no first commit, so a new repository has nothing for a review branch to start from.
  const review = (await resolveCommit(store.repo, "HEAD")) !== null;
  // The lessons are not shown as they are made, so no push may send them before a review.
  const place: Flags & ReviewOptions = { review, unreviewed: true };
  return {
    cwd: open.cwd,
    env,
    flags: { ...flagsIn({ ...flags, sessions: true }), ...place },
    redactCommand: args.redactCommand ?? earlierFilter(store),
    dryRun: report.dryRun,
    onProgress: ({ done }) => status(`Reading the sessions: ${done} done`),
  };
}

export async function learnStep(
  state: SetupState,
  store: Store | null,
  { logs }: FoundAgents,
  choice: ModelChoice = { model: NO_MODEL },
): Promise<void> {
  const { guide, report, args } = state;
  const sessions = counted(logs.length, "session");
  guide.heading("3. Learning");
  if (!store || logs.length === 0) return guide.say("There is no session to learn from yet.");
  if (report.dryRun && report.model)
    return guide.say(`Would learn from ${sessions}. The lessons would wait for your review.`);
  // Whoever has agreed to send the sessions has answered this already.
  if (!report.model && !(await guide.confirm(`Look for lessons in ${sessions}?`))) return;
  const callLimit = new CallLimit(args);
  const request = { ...(await learnRequest(state, store, choice)), callLimit };
  const learned = withStop(await learn(store, { logs }, request), callLimit);
  report.learned = learned;
  guide.say(
    describeLearned(learned),
    learned.usage.calls > 0 && describeUsage(learned.usage),
    ...describeStop(learned),
  );
  for (const failure of describeFailures(learned)) noteFailure(state, failure);
}

export async function reviewStep(state: SetupState, store: Store | null): Promise<void> {
  const { guide, report, args, hints } = state;
  guide.heading("4. Review");
  if (!store || report.dryRun)
    return guide.say(
      args.accept
        ? "Would accept every lesson that waits."
        : `Would accept no lesson unseen. ${hint("review", hints)} steps through them.`,
    );
  const review = await openReview(store, {});
  const { items } = review;
  if (items.length === 0) return guide.say(NOTHING_WAITS);
  const waits = counted(items.length, "item waits", "items wait");
  if (!args.accept && !guide.terminal)
    return guide.say(
      `${waits} for ${hint("review", hints)}. No agent reads a lesson before you accept it.`,
    );
  if (args.accept) for (const item of items) guide.show(describeItem(item), "");
  else {
    const branch = branchName(await currentRef(store.repo));
    guide.say(
      `${waits}. What you accept is committed on ${branch}, with the quotes that you see here, and your team can read it once you push. What you reject is not proposed again.`,
    );
    if (!(await guide.confirm("Step through them now?"))) return;
  }
  const decisions =
    !args.accept && guide.terminal
      ? await askReviewer(items, guide.terminal)
      : decisionsFrom(review, { accept: ["all"] });
  if (guide.terminal?.interrupted) throw new Unanswered();
  report.review = await applyDecisions(store, review, decisions, {});
  guide.say(...describeReview(report.review));
}
