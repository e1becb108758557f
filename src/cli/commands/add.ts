import { AceError } from "../../errors.js";
import { command, flag, operands, storeFor, text, texts, WRITES } from "../command.js";
import { CHANGE, listsIn } from "../options.js";
import { printReport } from "../output.js";

export const addCommand = command({
  usage: "add [text]",
  summary: "Add a bullet of your own",
  examples: {
    "ace add 'Run `pnpm test`, not `npm test`.' --section 'Tool use'":
      "Single quotes keep the backticks",
    "ace add 'Never drop a column in a deploy.' --pin --tag db --tag deploy":
      "Always rendered, never changed by ace",
    "ace add 'Migrate with `make db`.' --paths 'services/api/**' --pr":
      "For one folder, in a pull request",
    "ace add -- '--dry-run comes before any migration.'": "Text that starts with a dash",
  },
  positionals: { text: { type: "string", describe: "The advice" } },
  options: {
    ...WRITES,
    section: text("A section's name or prefix; a new name makes one (default: Strategies)"),
    tag: texts("A tag; repeat it, or use commas"),
    paths: texts("Globs, from the repository's root, of the files that it is for"),
    pin: flag("Always render it, and keep ace from changing it"),
    ...CHANGE,
  },
  async run(args) {
    const [advice, ...extra] = [...(args.text === undefined ? [] : [args.text]), ...operands(args)];
    if (advice === undefined || extra.length > 0)
      throw new AceError("usage", "Give the bullet's text as one argument, in quotes.");
    const { add } = await import("../../workflows/edit.js");
    const report = await add(await storeFor(args), advice, {
      ...args,
      ...listsIn(args),
      cwd: process.cwd(),
    });
    printReport(args, report, (await import("../views/edit.js")).describeEdit);
  },
});
