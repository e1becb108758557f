// Measures refine's candidates and its judge on labelled pairs. docs/teams.md says how.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { embed } from "../../src/model/embeddings.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { findCandidates } from "../../src/refine/candidates.js";
import { judge } from "../../src/refine/judge.js";
import { byFullness } from "../../src/refine/pairs.js";
import { folded } from "../../src/text/plain.js";
import { contextOf } from "../../src/workflows/context.js";

const text = { type: "string" } as const;
const { values: args } = parseArgs({
  options: { data: text, model: text, "embedding-model": text },
});
if (!args.data) {
  console.error("npm run pairs -- --data FOLDER [--embedding-model NAME] [--model NAME]");
  process.exit(2);
}
const { models, modelFor } = contextOf(
  { config: {}, warn: console.error },
  {
    flags: { model: args.model ?? "none", temperature: 0, timeout: 1200 },
    cwd: ".",
    env: process.env,
  },
);
const read = (...path) => readFileSync(join(args.data, ...path), "utf8");
const keyOf = (...texts) => texts.map(folded).sort().join("\n");

async function vectorsOf(texts) {
  const name = args["embedding-model"];
  const vectors = new Map();
  if (!name) return vectors;
  for await (const [at, vector] of embed(await models.server(name), name, texts, models.usage))
    vectors.set(texts[at], vector);
  return vectors;
}

// Each pair must be found among all the bullets of the playbook that it came from.
const labelled = read("dedupe", "pairs.jsonl")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const candidates = new Map();
for (const file of new Set(labelled.map(({ source }) => source.split("#")[0]))) {
  const { bullets } = parsePlaybook(read("playbooks", file));
  const vectors = await vectorsOf(bullets.map((bullet) => bullet.text));
  for (const pair of await findCandidates(await byFullness(bullets), vectors))
    candidates.set(keyOf(...pair.map(({ bullet }) => bullet.text)), pair);
}

const found = labelled.flatMap(({ a, b, label }) => {
  const pair = candidates.get(keyOf(a, b));
  return pair ? [{ pair, label }] : [];
});
const count = (some, wanted = "duplicate") => some.filter(({ label }) => label === wanted).length;
const share = (part, whole) => `${(part / whole).toFixed(2)} (${part} of ${whole})`;
console.log(
  `Candidates: ${candidates.size} pairs, with a recall of ${share(count(found), count(labelled))}`,
);

const model = await modelFor("curator");
if (model) {
  const before = { ...models.usage };
  const options = { model, verdicts: {}, concurrency: 4, clean: String, warn: console.error };
  const verdicts = await judge(
    found.map(({ pair }) => pair),
    options,
  );
  const merged = found.filter(({ pair }) => verdicts.duplicates.includes(pair));
  const reported = found.filter(({ pair }) => verdicts.contradictions.includes(pair));
  const calls = models.usage.calls - before.calls;
  console.table({
    "Precision after the judge": share(count(merged), merged.length),
    "Recall after the judge": share(count(merged), count(labelled)),
    "Contradictions merged": share(
      count(merged, "contradictory"),
      count(labelled, "contradictory"),
    ),
    "Contradictions reported": share(
      count(reported, "contradictory"),
      count(labelled, "contradictory"),
    ),
    "Usable replies": share(calls - models.usage.unusable, calls),
  });
}
