import * as z from "zod";

const agent = z.string().optional().describe("The sub-agent that took this step.");

const hash = z.string().regex(/^[0-9a-f]{12}$/);

const messageStep = z.object({
  type: z.literal("message"),
  role: z
    .enum(["user", "assistant", "system"])
    .optional()
    .describe(
      "`user` only for a person's own words; `system` for the harness. Default: assistant.",
    ),
  text: z.string().optional(),
  agent,
});

const toolStep = z.object({
  type: z.literal("tool"),
  name: z.string().optional(),
  input: z.unknown().optional().describe("A command line, or the call's arguments as any JSON."),
  output: z.unknown().optional(),
  failed: z.boolean().optional(),
  unfinished: z
    .boolean()
    .optional()
    .describe("The log ends before the call's result, or the harness cancelled the call."),
  cwd: z.string().optional().describe("The folder that the call ran in, if it is not the run's."),
  agent,
});

const outcome = z.object({
  success: z.boolean().optional(),
  reward: z
    .number()
    .optional()
    .describe("Without `success`, 1 or more is one, and 0 or less is not."),
  status: z
    .string()
    .optional()
    .describe("How the run ended, such as `submitted`. It is no verdict."),
  feedback: z.string().optional(),
  expected: z.unknown().optional().describe("The right answer."),
});

export const trajectorySchema = z
  .object({
    format: z.string().optional().describe("The format that the log was in."),
    task: z.string().optional(),
    agent: z
      .string()
      .optional()
      .describe("Set for a sub-agent's own run, whose task no person wrote."),
    headless: z
      .boolean()
      .optional()
      .describe("Set if a program started this coding agent, so that its user may be anybody."),
    time: z
      .union([z.string(), z.number()])
      .optional()
      .describe("When the run started: ISO 8601, or seconds or milliseconds since 1970."),
    cwd: z.string().optional().describe("The folder that the agent worked in."),
    taskId: z
      .union([z.string(), z.number()])
      .optional()
      .describe("Runs with the same one are trials of one task."),
    tools: z
      .unknown()
      .optional()
      .describe(
        "The tools that the agent was given: a list of names, or of definitions that have a name.",
      ),
    steps: z.array(z.discriminatedUnion("type", [messageStep, toolStep])).optional(),
    outcome: outcome.optional(),
    shown: z.array(z.string()).optional().describe("The ids of the bullets in the agent's prompt."),
    withheld: z
      .array(z.string())
      .optional()
      .describe("Under a holdout, the ids that were kept from the prompt. It may be empty."),
    holdoutKey: z.string().optional().describe("A hash of the holdout's key."),
    used: z
      .array(z.string())
      .optional()
      .describe("The ids of the bullets that the agent relied on."),
    source: z
      .object({
        id: hash,
        to: z.int().positive().max(10_000_000).optional(),
        digest: hash.optional(),
        family: hash.optional(),
        check: hash.optional(),
      })
      .optional()
      .describe(
        "Printed by `ace parse`. Read back, the run is the same source; `check` tells if it was changed.",
      ),
  })
  .meta({ title: "Ace trajectory", description: "One agent run. It needs a task or a step." });

/** A trajectory in ace's own format, as a program may write it. */
export type TrajectoryInput = z.input<typeof trajectorySchema>;
