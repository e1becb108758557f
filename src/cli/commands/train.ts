import { counted } from "../../text/plain.js";
import {
  command,
  flag,
  invocationOf,
  numberFrom,
  storeFor,
  text,
  WRITES,
  wholeNumber,
} from "../command.js";
import { BUDGET, CALL_LIMITS, EMBEDDING_MODEL, ROLE_OPTIONS, SAFETY } from "../options.js";
import { fail, note, printReport, status } from "../output.js";
import { TASK_MODEL_OPTIONS, TASK_OPTIONS, TASKS, tasksFor } from "../tasks.js";

const RUN_OPTIONS = {
  epochs: wholeNumber("Passes over the tasks (default: 1)", 1000),
  online: flag("One pass, in which each task is scored before it is learned from"),
  rounds: numberFrom("Retries of a wrong answer (default: 1)", { least: 0, most: 10, whole: true }),
  batch: wholeNumber("Tasks that are tried, and land, together (default: 1)"),
  val: text("Held-out tasks, scored at the start and after each epoch"),
  "val-every": wholeNumber("Score them after this many tasks, too"),
  gate: flag("Land a batch only if the score on --val does not fall"),
  budget: BUDGET,
  "max-calls": wholeNumber("Stop after this many model calls and agent runs"),
  "max-tokens": CALL_LIMITS["max-tokens"],
  restart: flag("Begin again, instead of resuming a stopped run"),
} as const;

const MODELS = {
  ...TASK_MODEL_OPTIONS,
  ...ROLE_OPTIONS,
  "embedding-model": EMBEDDING_MODEL,
} as const;

export const trainCommand = command({
  usage: "train <tasks>",
  summary: "Try tasks, and commit what the attempts teach",
  examples: {
    "ace train train.jsonl --model gpt-6-luna --epochs 2": "The paper's offline mode",
    "ace train train.csv --agent ./agent.py --val val.csv --gate":
      "Your own agent, and no change that does harm",
    "ace train tasks.jsonl --agent ./agent.py --score ./check.sh --online": "With no labels",
    "ace train train.jsonl --model gpt-6-luna --val val.jsonl --baseline icl":
      "A baseline, for `ace report`",
  },
  positionals: { tasks: TASKS },
  options: { ...WRITES, ...TASK_OPTIONS, ...RUN_OPTIONS, ...MODELS, ...SAFETY },
  groups: { "The run:": RUN_OPTIONS, "Models:": MODELS, "Privacy and trust:": SAFETY },
  async run(args) {
    const views = await import("../views/train.js");
    const set = await tasksFor(args.tasks, args);
    const { train } = await import("../../workflows/train/train.js");
    const report = await train(await storeFor(args), set, {
      ...args,
      ...invocationOf(args),
      val: args.val === undefined ? undefined : await tasksFor(args.val, args),
      onResume: (done) => note(`Resuming after ${counted(done, "task")}. --restart begins again.`),
      onStart: (roles) => note(views.describeStart(roles, args.baseline)),
      onProgress: (now) => status(...views.liveView(now)),
    });
    printReport(args, report, views.describeTraining);
    for (const error of new Set(report.errors)) fail(error);
    if (report.crashes.filter(({ heldOut }) => !heldOut).length >= report.total)
      fail("Every task crashed, so nothing was learned.");
  },
});
