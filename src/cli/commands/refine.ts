import { modelChoice } from "../../workflows/model-choice.js";
import { command, storeFor, WRITES, wholeNumber } from "../command.js";
import { BRANCH, BUDGET, EMBEDDING_MODEL, MODEL } from "../options.js";
import { note, print, printJson } from "../output.js";

export const refineCommand = command({
  usage: "refine",
  summary: "Propose merges and prunes, on a review branch",
  examples: {
    "ace refine && ace review": "Propose, then decide",
    "ace refine --budget 4000 --pr": "Prune until it fits, in a pull request",
    "ace refine --model gpt-6-luna --embedding-model text-embedding-3-small":
      "Find paraphrases too",
  },
  options: (parser) =>
    parser.options({
      ...WRITES,
      margin: wholeNumber("margin", "Prune once harmful - helpful reaches this (default: 2)"),
      budget: BUDGET,
      ...BRANCH,
      ...MODEL,
      "embedding-model": EMBEDDING_MODEL,
    }),
  async run(args) {
    const report = await (await import("../../workflows/refine/refine.js")).refine(
      await storeFor(args),
      {
        ...args,
        settings: modelChoice(args),
        cwd: process.cwd(),
        env: process.env,
        onJudge: (judge) =>
          note(
            judge
              ? `Refining with ${judge}, which will see the bullets.`
              : "Refining by words, with no model.",
          ),
      },
    );
    if (args.json) return printJson(report);
    print((await import("../views/refine.js")).describeRefinement(report));
  },
});
