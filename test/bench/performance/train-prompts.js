import { standIn } from "./stand-in.js";
import { ace, corpusText, repository, saved } from "./workbench.js";

const TASKS = 120;
const WORKING = "I put the given figures into the usual formula, and round at the end. ".repeat(6);
/** Three in twenty, so 85% of first attempts are right. */
const isWrong = (at) => [3, 10, 16].includes(at % 20);

/**
 * The characters that `train` sends the Reflector for real Formula tasks, and their share of what it
 * sends for the same tasks with no answers, when it must read every attempt.
 */
export async function trainPrompts() {
  const tasks = corpusText("tasks", "formula_train_subset_500.jsonl")
    .split("\n", TASKS)
    .map((line) => JSON.parse(line))
    .map(({ context, target }, at) => ({ question: `(${at}) ${context}`, answer: target }));
  let sent = { calls: 0, characters: 0 };
  const reply = (prompt) => {
    if (prompt.includes("You are the Reflector")) {
      sent = { calls: sent.calls + 1, characters: sent.characters + prompt.length };
      return { diagnosis: "The wrong formula was used.", lessons: [], votes: [] };
    }
    const at = tasks.findIndex(({ question }) => prompt.includes(question));
    return { reasoning: WORKING, answer: isWrong(at) ? "-1.23" : tasks[at]?.answer, used: [] };
  };
  const server = await standIn({ reply, latencyMs: 0 });
  const train = async (given, ...flags) => {
    sent = { calls: 0, characters: 0 };
    const file = saved("train.jsonl", given.map((task) => JSON.stringify(task)).join("\n"));
    const args = ["train", file, "--model", "stand-in", "--dry-run", "--json", ...flags];
    const { stdout } = await ace(await repository(), args, server.env);
    return { ...sent, accuracy: JSON.parse(stdout).accuracy };
  };
  const scored = await train(tasks);
  const unscored = await train(
    tasks.map(({ question }) => ({ question })),
    "--no-labels",
  );
  if (scored.accuracy !== 0.85) throw new Error(`The accuracy was ${scored.accuracy}, not 0.85.`);
  if (unscored.calls !== TASKS) throw new Error(`Only ${unscored.calls} attempts were read.`);
  return { characters: scored.characters, share: scored.characters / unscored.characters };
}
