import { command, invocationOf, storeFor, WRITES, wholeNumber } from "../command.js";
import { BRANCH, BUDGET, EMBEDDING_MODEL, MODEL } from "../options.js";
import { note, printReport } from "../output.js";

export const refineCommand = command({
  usage: "refine",
  summary: "Propose merges and prunes, on a review branch",
  examples: {
    "ace refine && ace review": "Propose, then decide",
    "ace refine --budget 4000 --pr": "Prune until it fits, in a pull request",
    "ace refine --via claude": "Have Claude Code judge, with no API key",
    "ace refine --model gpt-6-luna --embedding-model text-embedding-3-small":
      "Find paraphrases too",
  },
  options: {
    ...WRITES,
    margin: wholeNumber("Prune once harmful - helpful reaches this (default: 2)"),
    budget: BUDGET,
    ...BRANCH,
    ...MODEL,
    "embedding-model": EMBEDDING_MODEL,
  },
  async run(args) {
    const { refine } = await import("../../workflows/refine/refine.js");
    const report = await refine(await storeFor(args), {
      ...args,
      ...invocationOf(args),
      onJudge: (judge) =>
        note(
          judge
            ? `Refining with ${judge}, which will see the bullets.`
            : "Refining by words, with no model.",
        ),
    });
    printReport(args, report, (await import("../views/refine.js")).describeRefinement);
  },
});
