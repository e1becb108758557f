import { AceError } from "../../errors.js";
import type { LearnRequest } from "../../workflows/learn/learn.js";
import type { RefineReport } from "../../workflows/refine/refine.js";
import { choice, command, flag, invocationOf, text, WRITES, wholeNumber } from "../command.js";
import { INPUT, LOGS, logsFor, SESSIONS } from "../logs.js";
import { BRANCH, BUDGET, CALL_LIMITS, MODEL, ROLE_OPTIONS, SAFETY } from "../options.js";
import { fail, note, print, printJson, printReport, status } from "../output.js";
import type { Uneventful } from "../views/learn.js";

const MODEL_OPTIONS = {
  ...MODEL,
  ...ROLE_OPTIONS,
  ...CALL_LIMITS,
  together: flag("Show the model digests of many runs, not each alone (default with --sessions)"),
  rounds: wholeNumber("Reflect this many times on each trajectory (default: 1)", 10),
} as const;

const REVIEW_OPTIONS = {
  review: flag("Commit on ace/learn/<playbook>, for a person to review"),
  ...BRANCH,
  push: flag("Push to this branch on the remote or, with --review, the review branch"),
  refine: choice(["always", "lazy"], "Refine afterwards: always, or when over budget"),
  budget: BUDGET,
} as const;

export const learnCommand = command({
  usage: "learn [logs..]",
  summary: "Draw lessons from agent logs, and commit them",
  examples: {
    "ace learn --sessions": "From your coding agents' sessions in this repository, with no key",
    "cat session.jsonl | ace learn": "From one log, by rules",
    "ace learn runs/ --only failures --sample 50 --model gpt-6-luna":
      "With a model; needs OPENAI_API_KEY",
    'ace learn run.json --outcome failure --feedback "Pass dates as YYYY-MM-DD."':
      "Say what the log lacks",
    "ace learn run.jsonl --pr": "Propose the lessons in a pull request",
    "ace learn runs/ --shard 3/8 --push": "Be one of eight machines",
    "ace learn --queued": "Finish what failed earlier",
  },
  positionals: { logs: LOGS },
  options: {
    ...WRITES,
    ...SESSIONS,
    ...INPUT,
    feedback: text("What you would tell the agent about this run"),
    outcome: choice(["success", "failure"], "How the run ended"),
    again: flag("Learn from logs that have taught before"),
    estimate: flag("With --dry-run: count calls and tokens, and call no model"),
    queued: flag("Learn from the queue instead of logs"),
    ...MODEL_OPTIONS,
    ...REVIEW_OPTIONS,
    ...SAFETY,
  },
  groups: { "Models:": MODEL_OPTIONS, "Review:": REVIEW_OPTIONS, "Privacy and trust:": SAFETY },
  async run(args) {
    const hasLogs = args.logs?.length || args.sessions || args.since;
    if (args.queued && (hasLogs || args.feedback || args.outcome || args.redactCommand)) {
      throw new AceError(
        "usage",
        "--queued takes no logs, feedback, outcome or redact command: the queue has its own.",
      );
    }
    const views = await import("../views/learn.js");
    const { describeForecast, describeStop } = await import("../views/limits.js");
    const { CallLimit } = await import("../../workflows/call-limit.js");
    const { withStop } = await import("../../workflows/learn/stopped.js");
    const callLimit = new CallLimit(args);
    const uneventful: Uneventful = {};
    const given: LearnRequest = {
      ...args,
      ...invocationOf(args),
      callLimit,
      onForecast: (forecast) => note(describeForecast(forecast, args)),
      onStart: (roles) => note(views.describeRoles(roles)),
      onUneventful: args.json
        ? undefined
        : ({ status }) => {
            uneventful[status] = (uneventful[status] ?? 0) + 1;
          },
      onProgress: ({ read, done }) => status(`Learning: ${done} of ${read} done`),
    };
    const { storeForLearning } = await import("../store-for-learning.js");
    const store = await storeForLearning(args, given);
    if (!store) return;
    const options = args.sessions
      ? (await import("../../workflows/model-choice.js")).withStoredChoice(store, given)
      : given;
    if (args.estimate) {
      if (args.queued) throw new AceError("usage", "--estimate takes logs, and not --queued.");
      const { estimate } = await import("../../workflows/learn/estimate.js");
      const found = await estimate(store, await logsFor(args), options);
      printReport(args, found, views.describeEstimate);
      for (const error of found.errors) fail(error);
      return;
    }
    const { learn } = await import("../../workflows/learn/learn.js");
    const learned = args.queued
      ? await (await import("../../workflows/learn/learn-queued.js")).learnQueued(store, options)
      : await learn(store, { logs: await logsFor(args) }, options);
    const report = withStop(learned, callLimit);
    const total = views.countOf(report, uneventful);
    const asked = { ...args, review: options.flags.review };
    const failures = views.describeFailures(report, asked);
    if (!args.json)
      print(
        args.queued && total + failures.length + report.waiting === 0
          ? ["The queue is empty."]
          : views.describeLearning(report, uneventful, asked),
      );
    for (const failure of failures) fail(failure);
    let refined: RefineReport | null = null;
    try {
      if (args.refine && total > views.countOf(report, uneventful, "failed")) {
        const { refineAfterLearning } = await import("../../workflows/refine/refine.js");
        refined = await refineAfterLearning(store, args.refine, options);
      }
    } finally {
      report.stopped = callLimit.reached;
      if (args.json) printJson({ ...report, refine: refined });
    }
    if (refined && !args.json)
      print("", (await import("../views/refine.js")).describeRefinement(refined, asked));
    if (!args.json) print(describeStop(report, asked));
  },
});
