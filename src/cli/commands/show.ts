import { bareId } from "../../playbook/bullet.js";
import { command, READS, where } from "../command.js";
import { printReport } from "../output.js";

export const showCommand = command({
  usage: "show <id>",
  summary: "Tell a bullet's story: source, evidence, votes and edits",
  examples: { "ace show mis-48213907": "Why is this bullet here?" },
  positionals: { id: { type: "string", demandOption: true, describe: "A bullet's id" } },
  options: READS,
  async run(args) {
    const { show } = await import("../../workflows/story.js");
    const story = await show(where(args), bareId(args.id));
    printReport(args, story, (await import("../views/history.js")).describeStory);
  },
});
