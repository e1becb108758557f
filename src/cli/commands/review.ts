import { bareId } from "../../playbook/bullet.js";
import { command, flag, storeFor, texts, WRITES } from "../command.js";
import { BRANCH, WHY } from "../options.js";
import { print, printJson } from "../output.js";

const split = (given: string[] | undefined): string[] | undefined =>
  given?.flatMap((each) => each.split(",")).map(bareId);

export const reviewCommand = command({
  usage: "review",
  summary: "Accept, edit or reject what is pending, held or voted down",
  examples: {
    "ace review": "Step through it; with no terminal, list it",
    "ace review --accept all --reject mis-48213907": "Decide without being asked",
    "ace review --pr": "Update the pull request, and not this branch",
  },
  prepare: (parser) => parser.parserConfiguration({ "greedy-arrays": true, "dot-notation": false }),
  options: {
    ...WRITES,
    accept: texts("Bullet ids, or `all`"),
    reject: texts("Bullet ids, or `all`"),
    reason: WHY,
    onto: BRANCH.onto,
    pr: flag("Commit the decisions on the review branch, and push it"),
  },
  async run(args) {
    const { applyDecisions, decisionsFrom, openReview } = await import(
      "../../workflows/review/review.js"
    );
    const { describeItem, describeReview, NOTHING_WAITS } = await import("../views/review.js");
    const store = await storeFor(args);
    if (!args.dryRun) await (await import("../../store/land.js")).recover(store);
    const review = await openReview(store, args);
    const decided = args.accept !== undefined || args.reject !== undefined;
    const asks = !decided && !args.json && process.stdin.isTTY && process.stdout.isTTY;
    if (!decided && args.json) return printJson(review.items);
    const chosen = decided
      ? decisionsFrom(review, {
          accept: split(args.accept),
          reject: split(args.reject),
          why: args.reason,
        })
      : [];
    if (!decided && review.items.length === 0) return print(NOTHING_WAITS);
    if (!decided && !asks) {
      return print(
        review.items.map((item) => `${describeItem(item).join("\n")}\n`),
        "Decide with --accept all, --accept ID or --reject ID.",
      );
    }
    const decisions = asks
      ? await (await import("../ask-reviewer.js")).askReviewer(review.items)
      : chosen;
    const report = await applyDecisions(store, review, decisions, args);
    if (args.json) return printJson(report);
    print(describeReview(report), args.dryRun ? [(await import("../views/edit.js")).DRY_RUN] : []);
  },
});
