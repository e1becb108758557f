import yargs from "yargs";
import manifest from "../../package.json" with { type: "json" };
import { AceError } from "../errors.js";
import { addCommand } from "./commands/add.js";
import { bisectCommand } from "./commands/bisect.js";
import { checkCommand } from "./commands/check.js";
import { completionCommand } from "./commands/completion.js";
import { demoCommand } from "./commands/demo.js";
import { diffCommand } from "./commands/diff.js";
import { editCommand } from "./commands/edit.js";
import { effectCommand } from "./commands/effect.js";
import { evalCommand } from "./commands/eval.js";
import { failuresCommand } from "./commands/failures.js";
import { hookCommand } from "./commands/hook.js";
import { importCommand } from "./commands/import.js";
import { initCommand } from "./commands/init.js";
import { learnCommand } from "./commands/learn.js";
import { listCommand } from "./commands/list.js";
import { logCommand } from "./commands/log.js";
import { mcpCommand } from "./commands/mcp.js";
import { mergeDriverCommand } from "./commands/merge-driver.js";
import { parseCommand } from "./commands/parse.js";
import { refineCommand } from "./commands/refine.js";
import { renderCommand } from "./commands/render.js";
import { reportCommand } from "./commands/report.js";
import { resolveCommand } from "./commands/resolve.js";
import { revertCommand } from "./commands/revert.js";
import { reviewCommand } from "./commands/review.js";
import { serveCommand } from "./commands/serve.js";
import { setupCommand } from "./commands/setup.js";
import { showCommand } from "./commands/show.js";
import { statusCommand } from "./commands/status.js";
import { syncCommand } from "./commands/sync.js";
import { trainCommand } from "./commands/train.js";
import { voteCommand } from "./commands/vote.js";
import { describeCommands } from "./help.js";
import { adviceFor } from "./other-names.js";
import { print } from "./output.js";
import { stopOnSignals } from "./stop.js";

/** As the help lists them, with the main jobs first. */
const GROUPS = {
  "Start here:": [setupCommand, statusCommand, demoCommand],
  "Learn lessons, and give them to an agent:": [
    learnCommand,
    reviewCommand,
    renderCommand,
    hookCommand,
  ],
  "Change the playbook:": [
    addCommand,
    editCommand,
    revertCommand,
    voteCommand,
    importCommand,
    refineCommand,
  ],
  "Look at it:": [listCommand, showCommand, logCommand, diffCommand, checkCommand],
  "Share it through Git:": [initCommand, syncCommand, resolveCommand],
  "Measure what it does:": [
    failuresCommand,
    effectCommand,
    evalCommand,
    trainCommand,
    bisectCommand,
    reportCommand,
  ],
  "For other programs:": [mcpCommand, serveCommand, parseCommand, completionCommand],
};

/** Git calls these, and people need not. */
const UNLISTED = [mergeDriverCommand];

const HELP = ["help", "--help", "-h"];

export async function runProgram(given: readonly string[]): Promise<void> {
  // `ace help learn` is `ace learn --help`.
  const args = HELP.includes(given[0] ?? "") ? [...given.slice(1), "--help"] : [...given];
  const width = Math.min(100, process.stdout.columns || 100);
  if (args.every((word) => HELP.includes(word))) return print(describeCommands(GROUPS, width));
  const name = commandIn(args);
  const advice = adviceFor(name);
  if (advice) throw new AceError("usage", advice);
  stopOnSignals(name);
  const program = yargs(args)
    .scriptName("ace")
    .locale("en")
    .parserConfiguration({
      "greedy-arrays": false,
      "parse-positional-numbers": false,
      "dot-notation": false,
    })
    .version(manifest.version)
    .alias("help", "h")
    .wrap(width)
    .demandCommand(1, "Name a command")
    .recommendCommands()
    .strict()
    .exitProcess(false)
    .fail((message, error) => {
      if (!message) throw error;
      const said = message.replace(/\s+/g, " ").replace(/([^.?])$/, "$1.");
      throw new AceError("usage", `${said} Add --help to see the options.`);
    });
  for (const register of [...Object.values(GROUPS).flat(), ...UNLISTED]) register(program);
  if (args[0] === "--get-yargs-completions")
    (await import("./complete.js")).addCompletion(program, args.slice(2));
  await program.parseAsync();
}

/** The first word, but for a playbook that is named ahead of it. */
function commandIn(args: readonly string[]): string {
  return (["-p", "--playbook"].includes(args[0] ?? "") ? args[2] : args[0]) ?? "";
}
