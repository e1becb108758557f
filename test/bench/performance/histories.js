// What the rules learn from whole project histories, beside the lists of lessons worth having.
import { readdirSync } from "node:fs";
import { ace, corpusFile, corpusText, repository } from "./workbench.js";

async function learned(inputs) {
  const folder = await repository();
  for (const input of inputs) await ace(folder, ["learn", input]);
  return JSON.parse((await ace(folder, ["list", "--json"])).stdout).map(({ text }) => text);
}

const matches = ({ mustMatch }, text) =>
  mustMatch.every((pattern) => new RegExp(pattern, "i").test(text));

/** For each project: its bullets, the gold lessons that they match, and the same fed one at a time. */
export async function learnHistories() {
  const names = readdirSync(corpusFile("histories"))
    .filter((name) => name.endsWith(".gold.json"))
    .map((name) => name.replace(".gold.json", ""));
  const projects = [];
  for (const name of names) {
    const gold = JSON.parse(corpusText("histories", `${name}.gold.json`));
    const files = readdirSync(corpusFile("histories", name)).sort();
    const [bullets, oneAtATime] = await Promise.all([
      learned([corpusFile("histories", name)]),
      learned(files.map((file) => corpusFile("histories", name, file))),
    ]);
    const found = gold.filter((lesson) => bullets.some((text) => matches(lesson, text)));
    projects.push({ name, gold, bullets, found, oneAtATime });
  }
  return projects;
}
