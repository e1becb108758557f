import fc from "fast-check";
import { expect, test } from "vitest";
import * as z from "zod";
import { isPlainlyValid } from "../src/config/plain-config.js";
import { configSchema } from "../src/config/schema.js";

const VALUES = [
  ...[true, -1, 0, 1, 1.5, 10, 11, 257, 999, 1000, 2 ** 53, "", "a", "none", null, {}, []],
  ...[["a"], ["("], ["a*"], [1], [{ name: "A" }], [{ name: "A", prefix: "a", more: 1 }]],
  ...["a", "A", "a\n"].map((prefix) => [{ name: "A", prefix }]),
];

test("the light check agrees with the schema, and changes no value", () => {
  for (const key of [...Object.keys(configSchema.shape), "other", "constructor"])
    for (const value of VALUES) {
      const config = { [key]: value };
      const expected = configSchema.safeParse(config).data;
      expect(isPlainlyValid(config) ? config : undefined, JSON.stringify(config)).toEqual(expected);
    }
});

test("it passes no JSON that the schema refuses", () => {
  const agrees = (value) => !isPlainlyValid(value) || configSchema.safeParse(value).success;
  fc.assert(fc.property(fc.jsonValue(), agrees), { seed: 1 });
});

test("`redact` has the only rule that the JSON Schema leaves out", () => {
  const refined = new Set();
  z.toJSONSchema(configSchema, {
    override({ zodSchema, path }) {
      const checks = zodSchema._zod.def.checks ?? [];
      if (checks.some((check) => check._zod.def.check === "custom")) refined.add(path.join("."));
    },
  });
  expect([...refined]).toEqual(["properties.redact.items"]);
});
