import { bareId } from "../../playbook/bullet.js";
import { COVERS_ALL, command, flag, texts, WRITES } from "../command.js";
import { BRANCH, WHY } from "../options.js";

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
    ...COVERS_ALL,
    accept: texts("Bullet ids, or `all`"),
    reject: texts("Bullet ids, or `all`"),
    reason: WHY,
    onto: BRANCH.onto,
    pr: flag("Commit the decisions on the review branch, and push it"),
  },
  async run(args) {
    const choices = { accept: split(args.accept), reject: split(args.reject), why: args.reason };
    await (await import("../run-review.js")).runReview(args, choices);
  },
});
