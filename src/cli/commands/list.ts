import { readPlaybook } from "../../workflows/read.js";
import { command, flag, READS, where } from "../command.js";
import { print, printJson } from "../output.js";

export const listCommand = command({
  usage: "list",
  summary: "List the bullets, with their votes and flags",
  examples: {
    "ace list": "Every bullet, by section",
    "ace list --rejected": "What is not learned again",
    "ace list --json | jq length": "Count them",
  },
  options: {
    ...READS,
    rejected: flag("List what people took out, with who, when and why"),
  },
  async run(args) {
    if (args.rejected) {
      const { listRejected } = await import("../../workflows/rejected.js");
      const rejections = await listRejected(where(args));
      return args.json
        ? printJson(rejections)
        : print((await import("../views/bullets.js")).describeRejections(rejections));
    }
    const { bullets } = (await readPlaybook(where(args))).playbook;
    if (args.json) return printJson(bullets);
    print((await import("../views/bullets.js")).describeBullets(bullets));
  },
});
