import { choice, command, READS, storeFor } from "../command.js";
import { print, printJson } from "../output.js";

export const diffCommand = command({
  usage: "diff [a] [b]",
  summary: "Compare two versions, bullet by bullet",
  examples: {
    "ace diff": "Uncommitted edits",
    "ace diff HEAD~10": "From ten commits ago to the work tree",
    "ace diff main...ace/learn/default --format markdown": "What a branch proposes, for a comment",
  },
  positionals: {
    a: { type: "string", describe: "A revision or a range (default: HEAD)" },
    b: { type: "string", describe: "A revision (default: the work tree)" },
  },
  options: { ...READS, format: choice(["text", "markdown"], "How to print it") },
  async run(args) {
    const store = await storeFor(args);
    const { diff } = await import("../../workflows/diff.js");
    const ops = await diff(store, args.a, args.b);
    if (args.json) return printJson(ops);
    if (args.format === "markdown")
      return print((await import("../../render/changes.js")).changesAsMarkdown(store.path, ops));
    print((await import("../views/diff.js")).describeDiff(ops).join("\n"));
  },
});
