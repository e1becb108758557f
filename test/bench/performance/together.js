// What `learn --together` sends a model, for whole histories and for the trials of a benchmark.
import { readdirSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { standIn } from "./stand-in.js";
import { ace, corpusFile, corpusText, repository } from "./workbench.js";

const LESSONS_PER_CALL = 4;

/** A digest's patterns and runs, each with its heading. */
const partsOf = (prompt) => prompt.split(/^(?=##? )/m).filter((part) => /^## [PR]\d+/.test(part));

/** Lessons that pass the checks and are alike, so that the Curator is called for all of them. */
function replyTo(prompt, number) {
  const lessons = partsOf(prompt)
    .map((part) => /^## (\w+)[\s\S]*?^ {2}(?:FAILED|USER|TASK): ([^…\n]{10,60})/m.exec(part))
    .filter(Boolean)
    .slice(0, LESSONS_PER_CALL)
    .map(([, from, quote], at) => ({
      quotes: [{ from, quote }],
      text: `Before changing a record of kind ${number}-${at}, read its rules with \`get_rules_${number}_${at}\` and confirm the fee.`,
      section: "Strategies",
    }));
  return { lessons, ops: [] };
}

async function promptsFor(logs) {
  const prompts = [];
  const reply = (prompt, number) => prompts.push(prompt) && replyTo(prompt, number);
  const server = await standIn({ reply, latencyMs: 0 });
  const args = ["learn", logs, "--together", "--model", "stand-in", "--json"];
  await ace(await repository(), args, server.env);
  const digests = prompts.filter((prompt) => prompt.includes("You are the Reflector"));
  if (digests.length === prompts.length) throw new Error("The Curator was never called.");
  const longest = Math.max(...prompts.map(({ length }) => length));
  return { ...server.take(), longest, digests };
}

/**
 * For each history, the characters for each session, Reflector and Curator together, and the gold
 * lessons whose evidence was sent. That is so if one pattern or one run of a digest matches every
 * expression that the gold list asks of the lesson itself.
 */
export async function historiesTogether() {
  const names = readdirSync(corpusFile("histories")).flatMap(
    (file) => /^(.*)\.gold\.json$/.exec(file)?.[1] ?? [],
  );
  const histories = [];
  for (const name of names) {
    const folder = corpusFile("histories", name);
    const { digests, characters, ...sent } = await promptsFor(folder);
    const parts = digests.flatMap(partsOf);
    const gold = JSON.parse(corpusText("histories", `${name}.gold.json`));
    const isSent = ({ mustMatch }) =>
      parts.some((part) => mustMatch.every((source) => new RegExp(source, "im").test(part)));
    const missed = gold.filter((each) => !isSent(each)).map(({ lesson }) => lesson);
    const perSession = characters / readdirSync(folder).length;
    histories.push({ name, perSession, gold: gold.length, missed, ...sent, digests });
  }
  const total = (countOf) => histories.reduce((sum, each) => sum + countOf(each), 0);
  return {
    histories,
    mostPerSession: Math.max(...histories.map(({ perSession }) => perSession)),
    evidenceShare: 1 - total(({ missed }) => missed.length) / total(({ gold }) => gold),
  };
}

/** The characters for each run, and how many of the tasks with both outcomes were shown as pairs. */
export async function trialsTogether() {
  const file = corpusFile("bench", "tau-airline-200.json.gz");
  const runs = JSON.parse(gunzipSync(readFileSync(file)));
  const tasksWith = (reward) =>
    new Set(runs.filter((run) => run.reward === reward).map((run) => run.task_id));
  const passed = tasksWith(1);
  const mixed = [...tasksWith(0)].filter((task) => passed.has(task)).length;
  const { characters, ...sent } = await promptsFor(file);
  // A label is the run's place in the file, so each pair can be checked against the file.
  const paired = sent.digests.flatMap((prompt) =>
    [...prompt.matchAll(/^## R(\d+): passed at the same task as R(\d+)/gm)].flatMap(([, a, b]) => {
      const [good, bad] = [runs[a - 1], runs[b - 1]];
      const isPair = good.task_id === bad.task_id && good.reward > bad.reward;
      return isPair && prompt.includes(`\n## R${b}: failed`) ? good.task_id : [];
    }),
  );
  return { perRun: characters / runs.length, mixed, pairs: new Set(paired).size, ...sent };
}
