import { command } from "../command.js";

const file = (describe: string) => ({ type: "string", demandOption: true, describe }) as const;

export const mergeDriverCommand = command({
  usage: "merge-driver <base> <ours> <theirs> [size]",
  summary: "Merge by bullet; Git calls this",
  examples: {
    "ace merge-driver base.md ours.md theirs.md":
      "Write the merge into ours.md; exit with 1 on a conflict",
  },
  positionals: {
    base: file("The common ancestor"),
    ours: file("Our version, which the result replaces"),
    theirs: file("Their version"),
    size: { type: "string", describe: "The length of conflict markers" },
  },
  async run({ base, ours, theirs, size }) {
    await (await import("../merge-driver.js")).runMergeDriver([base, ours, theirs, size]);
  },
});
