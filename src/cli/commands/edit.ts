import { bareId } from "../../playbook/bullet.js";
import { command, flag, storeFor, text, texts, WRITES } from "../command.js";
import { printReport } from "../output.js";

export const editCommand = command({
  usage: "edit <id>",
  summary: "Change a bullet, and keep its id and its votes",
  examples: {
    "ace edit mis-48213907 --text 'Run `pnpm test`.'": "Reword it",
  },
  positionals: { id: { type: "string", demandOption: true, describe: "A bullet's id" } },
  options: {
    ...WRITES,
    text: text("The new text"),
    section: text("Move it to this section; a new name makes one"),
    tag: texts("Its tags, in place of those that it has; '' clears them"),
    pin: flag("Always render it; --no-pin undoes that"),
  },
  async run(args) {
    const tags = args.tag?.flatMap((tag) => tag.split(",").map((each) => each.trim()));
    const { edit } = await import("../../workflows/edit.js");
    const request = { ...args, tags: tags?.filter(Boolean) };
    const report = await edit(await storeFor(args), bareId(args.id), request);
    printReport(args, report, (await import("../views/edit.js")).describeEdit);
  },
});
