import { recover } from "../store/land.js";
import type { Store } from "../store/store.js";
import { hint } from "../system/hint.js";
import { shellWord } from "../system/own-paths.js";
import { type Coverage, coverBranches } from "../workflows/coverage.js";
import type { Decision } from "../workflows/review/decisions.js";
import type { ReviewItem } from "../workflows/review/items.js";
import type { Review, ReviewReport } from "../workflows/review/report.js";
import { applyDecisions, openReview, type ReviewChoices } from "../workflows/review/review.js";
import { combineReviews, decisionsAcross } from "../workflows/review-all.js";
import type { SyncOptions } from "../workflows/sync.js";
import { storeOptions } from "./command.js";
import { print, printJson } from "./output.js";
import { reportFailures, underHeadings } from "./several.js";
import { DRY_RUN } from "./views/edit.js";
import { describeItem, describeReview, NOTHING_WAITS } from "./views/review.js";

type ReviewArguments = SyncOptions & { playbook?: string; json?: boolean };
type Reviews = [Store, Review][];

/** Lists what waits in each playbook, asks about it, or applies the choices that were given. */
export async function runReview(args: ReviewArguments, choices: ReviewChoices): Promise<void> {
  const { coverage } = await coverBranches(storeOptions(args), args);
  const reviews = await coverage.each(async (store) => {
    if (!args.dryRun) await recover(store);
    return openReview(store, args);
  });
  reportFailures(coverage);
  const isDecided = choices.accept !== undefined || choices.reject !== undefined;
  const asks = !args.json && process.stdin.isTTY && process.stdout.isTTY;
  if (!isDecided && !(asks && reviews.some(([, { items }]) => items.length > 0)))
    return list(coverage, reviews, args);

  const decisions = isDecided ? decisionsAcross(reviews, choices) : await ask(coverage, reviews);
  const reviewOf = new Map(reviews);
  const reports = await coverage.each((store) => {
    const review = reviewOf.get(store) as Review;
    const items = new Set(review.items);
    const own = decisions.filter(({ item }) => items.has(item));
    return applyDecisions(store, review, own, args);
  });
  reportFailures(coverage);
  if (args.json) return printJson(coverage.isSeveral ? combineReviews(reports) : reports[0]?.[1]);
  print(describeReports(coverage, reports), args.dryRun ? [DRY_RUN] : []);
}

function list(coverage: Coverage, reviews: Reviews, args: ReviewArguments): void {
  const waiting = reviews.map(([store, { items }]): [Store, ReviewItem[]] => [store, items]);
  if (args.json) printJson(coverage.listed(waiting));
  else if (waiting.some(([, items]) => items.length > 0)) {
    const parts = waiting.map(([store, items]): [Store, string[]] => [
      store,
      items.flatMap((item, at) => [...(at > 0 ? [""] : []), ...describeItem(item)]),
    ]);
    print(underHeadings(coverage, parts), "", howToDecide(args));
  } else if (!process.exitCode) print(NOTHING_WAITS);
}

/** Whole commands, since one without --pr would commit on the branch that --pr spares. */
function howToDecide({ onto, pr, playbook }: ReviewArguments): string {
  const base = onto ? ` --onto ${shellWord(onto)}` : "";
  const typed = (choice: string): string => hint(`review ${choice}${base}`, { pr, playbook });
  return `Decide with ${typed("--accept all")}, ${typed("--accept ID")} or ${typed("--reject ID")}.`;
}

/** One round of questions for all the playbooks, so that one `q` ends it. */
async function ask({ isSeveral }: Coverage, reviews: Reviews): Promise<Decision[]> {
  const originals = new Map<ReviewItem, ReviewItem>();
  for (const [{ path }, { items }] of reviews)
    for (const item of items) {
      // An item's title begins with where it waits, which among several includes the playbook.
      const branch = `${path}, ${item.branch ?? (item.held ? "held" : "voted down")}`;
      originals.set(isSeveral ? { ...item, branch } : item, item);
    }
  const decisions = await (await import("./ask-reviewer.js")).askReviewer([...originals.keys()]);
  return decisions.map((each) => ({ ...each, item: originals.get(each.item) ?? each.item }));
}

function describeReports(coverage: Coverage, reports: [Store, ReviewReport][]): string[] {
  const eventful = reports.filter(
    ([, { accepted, rejected, waiting }]) => accepted.length + rejected.length + waiting > 0,
  );
  if (eventful.length === 0) return process.exitCode === 1 ? [] : [NOTHING_WAITS];
  return underHeadings(
    coverage,
    eventful.map(([store, report]) => [store, describeReview(report)]),
  );
}
