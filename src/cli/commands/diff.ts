import { COVERS_ALL, choice, command, READS, where } from "../command.js";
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
  options: { ...READS, ...COVERS_ALL, format: choice(["text", "markdown"], "How to print it") },
  async run(args) {
    const { coverDiff, diff } = await import("../../workflows/diff.js");
    const { reportFailures, underHeadings } = await import("../several.js");
    const coverage = await coverDiff(where(args), args.a, args.b);
    const results = await coverage.each((store) => diff(store, args.a, args.b));
    reportFailures(coverage);
    if (args.json) return printJson(coverage.listed(results));
    const changed = results.filter(([, ops]) => ops.length > 0);
    const shown = changed.length > 0 ? changed : results;
    if (args.format === "markdown") {
      const { changesAsMarkdown, MOST_BYTES } = await import("../../render/changes.js");
      // Together they must still fit in one comment.
      const bytes = MOST_BYTES / shown.length;
      return print(
        shown.map(([{ path }, ops]) => changesAsMarkdown(path, ops, { bytes })).join("\n\n"),
      );
    }
    const { describeDiff } = await import("../views/diff.js");
    if (changed.length === 0 && !process.exitCode) return print(describeDiff([]));
    print(
      underHeadings(
        coverage,
        shown.map(([store, ops]) => [store, describeDiff(ops)]),
      ),
    );
  },
});
