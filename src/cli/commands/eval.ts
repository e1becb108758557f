import { MOST_TRIALS } from "../../limits.js";
import { command, invocationOf, READS, text, wholeNumber } from "../command.js";
import { BUDGET } from "../options.js";
import { fail, note, printReport, status } from "../output.js";
import { TASK_MODEL_OPTIONS, TASK_OPTIONS, TASKS, tasksFor } from "../tasks.js";

export const evalCommand = command({
  usage: "eval <tasks>",
  summary: "Score the playbook on tasks, and commit nothing",
  examples: {
    "ace eval test.jsonl --model gpt-6-luna --against none": "Does the playbook help this model?",
    "ace eval test.csv --agent ./agent.py --against origin/main":
      "Fail a pull request that does harm",
    "ace eval test.jsonl --agent ./agent.py --without str-00001 --trials 5":
      "Does this one bullet help?",
    "ace eval test.jsonl --model gpt-6-luna --baseline icl --train train.jsonl":
      "Would solved examples do as well?",
  },
  positionals: { tasks: TASKS },
  options: {
    ...READS,
    rev: text("The revision to score (default: the work tree)"),
    against: text(
      "Compare with this revision, or `none`, and exit with 1 on a loss that is not noise",
    ),
    without: text("Score the bullet with this id, by leaving it out"),
    trials: wholeNumber("Run each task this many times (default: 1)", MOST_TRIALS),
    ...TASK_OPTIONS,
    train: text("The tasks that a baseline learns from (default: each, once scored)"),
    budget: { ...BUDGET, describe: "Tokens of examples for --baseline icl (default: 10000)" },
    ...TASK_MODEL_OPTIONS,
  },
  groups: { "Models:": TASK_MODEL_OPTIONS },
  async run(args) {
    const views = await import("../views/eval.js");
    const set = await tasksFor(args.tasks, args);
    const total = set.tasks.length * (args.trials ?? 1) * (args.against || args.without ? 2 : 1);
    const { allCrashed, evaluate } = await import("../../workflows/measure/evaluate.js");
    const report = await evaluate(set, {
      ...args,
      ...invocationOf(args),
      train: args.train === undefined ? undefined : await tasksFor(args.train, args),
      onStart: ({ generator, rewriter }) => {
        note(views.describeGenerator(generator));
        if (rewriter) note(views.describeRewriter(rewriter));
      },
      onProgress: (done) =>
        status(
          done > total
            ? "Running the tasks that changed again"
            : `Evaluating: ${done} of ${total} done`,
        ),
    });
    printReport(args, report, views.describeEvaluation);
    const { against, without, accuracy } = report;
    if (allCrashed(report))
      fail(
        `Every task crashed${against && !allCrashed(against) ? " with this playbook." : ", so nothing was measured."}`,
      );
    else if (against && allCrashed(against) && accuracy === 0)
      fail(`Every task crashed ${views.otherSide(report)}, so a loss cannot be ruled out.`);
    else if (!without && against?.verdict === "loss") process.exitCode = 1;
  },
});
