import * as z from "zod";

const modelName = z.string().min(1).optional();
const positive = z.int().positive();

function compiles(pattern: string): boolean {
  try {
    return new RegExp(pattern).exec("") === null;
  } catch (error) {
    if (error instanceof SyntaxError) return false;
    throw error;
  }
}

// Strict, because a misspelt `redact` that was passed over in silence would leak data.
export const configSchema = z
  .strictObject({
    $schema: z.string().optional(),
    sections: z
      .array(
        z.strictObject({
          name: z.string().min(1),
          prefix: z.string().regex(/^[a-z][a-z0-9]{0,15}$/),
        }),
      )
      .min(1)
      .optional()
      .describe(
        "The sections that lessons go into, with their id prefixes. The first is the default.",
      ),
    model: modelName.describe("The model for every role, or `none` for rules."),
    reflectorModel: modelName.describe("The Reflector's model, or `none`."),
    curatorModel: modelName.describe("The Curator's model, or `none`."),
    generatorModel: modelName.describe("The model that answers tasks in eval and train."),
    replyTokens: positive.optional().describe("The longest reply that a model may give."),
    rounds: positive
      .max(10)
      .optional()
      .describe("How many times the Reflector reads each trajectory."),
    concurrency: positive.max(256).optional().describe("How many model calls run at once."),
    trajectoryChars: positive
      .min(1000)
      .optional()
      .describe("The size that a trajectory is compacted to."),
    contextBullets: positive
      .optional()
      .describe("How many relevant bullets the Reflector is shown."),
    margin: positive
      .optional()
      .describe("A bullet is not rendered once harmful - helpful reaches this."),
    budget: positive
      .optional()
      .describe("Tokens that the rendered playbook should fit in. Refine prunes to it."),
    embeddingModel: modelName.describe("The model that finds refine more candidates."),
    evidence: z.enum(["quote", "none"]).optional().describe("`none` keeps quotes out of commits."),
    signoff: z
      .boolean()
      .optional()
      .describe("Whether each commit ends with a Signed-off-by trailer."),
    untrustedUser: z
      .boolean()
      .optional()
      .describe(
        "Whether to hold lessons that rest on the user's words. By default, unless the log is a coding agent's interactive session.",
      ),
    redact: z
      .array(
        z.string().refine(compiles, "not a regular expression, or one that matches empty text"),
      )
      .optional()
      .describe("Regular expressions for more text to redact."),
  })
  .meta({
    title: "ace.config.json",
    description: "It arrives with a clone, so it never holds a base URL, a key or a command.",
  });

export type Config = z.infer<typeof configSchema>;
