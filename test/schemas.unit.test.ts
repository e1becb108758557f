import { expect, test } from "vitest";
import * as z from "zod";
import { configSchema } from "../src/config/schema.js";
import { CURATION, LESSONS, REFLECTION } from "../src/learn/replies.js";
import { REWRITE } from "../src/measure/baselines.js";
import { GENERATION } from "../src/measure/generator.js";
import { strictSchema } from "../src/model/ask.js";
import { deltaSchema } from "../src/playbook/delta.js";
import { DUPLICATES } from "../src/refine/judge.js";
import { trajectorySchema } from "../src/trajectory/schema.js";

const REPLIES = [REFLECTION, LESSONS, CURATION, DUPLICATES, GENERATION, REWRITE];
const asInput = (schema) => z.toJSONSchema(schema, { io: "input" });
const SCHEMAS = {
  config: asInput(configSchema),
  delta: asInput(deltaSchema),
  trajectory: asInput(trajectorySchema),
  ...Object.fromEntries(REPLIES.map(({ name, asked }) => [name, z.toJSONSchema(asked)])),
};

test.each(Object.keys(SCHEMAS))(
  "schema/%s.schema.json matches the code (npm run schemas)",
  async (name) => {
    await expect(`${JSON.stringify(SCHEMAS[name], null, 2)}\n`).toMatchFileSnapshot(
      `../schema/${name}.schema.json`,
    );
  },
);

test.each(REPLIES)("the $name schema is sent in the subset that strict mode takes", (kind) => {
  const text = JSON.stringify(strictSchema(kind));
  expect(text).not.toMatch(/"(minimum|maximum|pattern|format|minLength|maxItems|\$schema)"/);
  expect(text.match(/"additionalProperties":false/g)).toHaveLength(
    text.match(/"type":"object"/g).length,
  );
});
