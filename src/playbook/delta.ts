import * as z from "zod";

// This is the permanent format of the `Ace-Delta:` trailer. Fields may be added, and none changed.

export const DELTA_VERSION = 1;

const id = z.string().min(1).describe("A bullet's id.");
const count = z.int().nonnegative();
const words = z.array(z.string());
const evidence = z.string().optional().describe("A quote from the trajectory.");

const wholeBullet = z.object({
  id,
  section: z.string(),
  text: z.string(),
  helpful: count,
  harmful: count,
  flags: words,
  tags: words,
});

const editable = z.object({
  text: z.string().optional(),
  section: z.string().optional(),
  flags: words.optional(),
  tags: words.optional(),
});

const seen = z
  .object({
    key: z.string().describe("What the runs have in common. It gives one lesson, in any words."),
    runs: count,
    first: z.string().optional().describe("When the first of them started, in ISO 8601."),
    last: z.string().optional(),
    at: z
      .object({
        name: z.string().describe("The log's file name."),
        source: z.string().describe("The run's source id."),
        taskId: z.string().optional(),
        step: count.describe("Its place among the run's steps, from 1. The task is 0."),
      })
      .describe("Where the evidence is."),
  })
  .describe("For a lesson that rests on several runs.");

const add = z.object({
  op: z.literal("add"),
  id,
  section: z.string(),
  text: z.string(),
  helpful: count.optional(),
  harmful: count.optional(),
  flags: words.optional(),
  tags: words.optional(),
  evidence,
  signature: z
    .string()
    .optional()
    .describe("The failure that it is about. With no evidence kept, `#` and a hash of that."),
  seen: seen.optional(),
});

const update = z.object({
  op: z.literal("update"),
  id,
  ...editable.shape,
  before: editable.describe("The earlier value of each field that this op sets."),
  evidence,
});

const basis = z
  .string()
  .optional()
  .describe("What the vote rests on: followed, recurred, outcome, model or person.");

const vote = z
  .object({ op: z.literal("vote"), id, helpful: z.int(), harmful: z.int(), basis, evidence })
  .describe("Adds to the counters. A negative number takes votes back.");

const remove = z.object({
  op: z.literal("remove"),
  id,
  reason: z.enum(["prune", "reject"]).describe("Only `reject` keeps a lesson from coming back."),
  bullet: wholeBullet.describe(
    "A rejected bullet's text may be `(fingerprint HEX)`, which stands for a text that is not shared.",
  ),
});

const merge = z
  .object({
    op: z.literal("merge"),
    id,
    from: z.array(id).min(1),
    bullets: z.array(wholeBullet).describe("The bullets that went, as they were."),
  })
  .describe("Removes the bullets in `from`, and adds their counters to the survivor, `id`.");

const sourceSchema = z.object({
  id: z.string().describe("A hash of the run's own id or, if it has none, of its content."),
  name: z.string().describe("The log's file name, for people. It identifies nothing."),
  place: z
    .string()
    .optional()
    .describe("A short hash of the file's path, to tell apart logs with one name."),
  from: count.optional().describe("How many raw records had been learned from before."),
  to: count.describe("How many raw records the log had."),
  digest: z.string().describe("A hash of those records."),
  family: z.string().optional().describe("A hash that a session shares with its forks."),
  lastLine: z
    .object({
      after: z.string().describe("The digest of the records before it."),
      length: count,
    })
    .optional()
    .describe("For a text log, whose last line may have been cut off, and be longer next time."),
});

export const deltaSchema = z
  .object({
    v: z.literal(DELTA_VERSION),
    id: z.string().min(1).describe("A delta that is seen twice counts once."),
    playbook: z.string().describe("Its name or, outside playbooks/, its path from the root."),
    kind: z
      .string()
      .describe("What made it: learn, edit, import, refine, review, revert, recount or restore."),
    source: sourceSchema.optional(),
    sources: z
      .array(sourceSchema.pick({ id: true, name: true, place: true }))
      .optional()
      .describe("In place of `source`: the runs that a pattern rests on, or the last 100 of them."),
    reflector: z.string().optional().describe("`rules`, or the model that drew the lessons."),
    feedback: z.string().optional().describe("A hash of the feedback given beside the log."),
    reverts: z
      .string()
      .optional()
      .describe("The id of the delta that this undoes, whole or in part."),
    keeps: z
      .array(id)
      .optional()
      .describe("Bullets that a person chose to keep, which refine leaves alone."),
    forReview: z
      .boolean()
      .optional()
      .describe(
        "Whether it was learned or proposed on a review branch, so that it lands only when a person accepts it.",
      ),
    note: z.string().optional().describe("Why, in the words of whoever made it."),
    unreviewed: z
      .boolean()
      .optional()
      .describe(
        "ace does not push it until its owner accepts it: a hook learned it, or its branch was deleted from the remote.",
      ),
    ops: z.array(z.discriminatedUnion("op", [add, update, vote, remove, merge])),
  })
  .meta({ title: "Ace delta", description: "Readers ignore fields that they do not know." });

export type Delta = z.infer<typeof deltaSchema>;
export type Source = z.infer<typeof sourceSchema>;
export type Op = Delta["ops"][number];
export type OpOf<Name extends Op["op"]> = Extract<Op, { op: Name }>;
export type Support = z.infer<typeof seen>;
