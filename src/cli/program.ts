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
import { showCommand } from "./commands/show.js";
import { syncCommand } from "./commands/sync.js";
import { trainCommand } from "./commands/train.js";
import { voteCommand } from "./commands/vote.js";
import { stopOnSignals } from "./stop.js";

const COMMANDS = [
  initCommand,
  learnCommand,
  failuresCommand,
  effectCommand,
  renderCommand,
  refineCommand,
  listCommand,
  showCommand,
  logCommand,
  diffCommand,
  checkCommand,
  parseCommand,
  addCommand,
  editCommand,
  voteCommand,
  importCommand,
  revertCommand,
  reviewCommand,
  syncCommand,
  resolveCommand,
  mergeDriverCommand,
  evalCommand,
  trainCommand,
  bisectCommand,
  reportCommand,
  hookCommand,
  mcpCommand,
  serveCommand,
  demoCommand,
  completionCommand,
];

const GETTING_STARTED = `Examples:
  ace learn --sessions              # learn from your coding agents' sessions here
  cat session.jsonl | ace learn     # commit what a run teaches
  ace render > lessons.txt          # put it in your agent's prompt
  ace show mis-48213907             # why is this bullet here?

\`ace <command> --help\` has more. \`ace demo\` shows the whole loop.`;

export async function runProgram(args: readonly string[]): Promise<void> {
  stopOnSignals(args[0]);
  const program = yargs(args.length > 0 ? [...args] : ["--help"])
    .scriptName("ace")
    .usage("ace <command>\n\nTurns agent logs into a playbook of lessons, kept in Git.")
    .locale("en")
    .parserConfiguration({
      "greedy-arrays": false,
      "parse-positional-numbers": false,
      "dot-notation": false,
    })
    .version(manifest.version)
    .alias("help", "h")
    .wrap(Math.min(100, process.stdout.columns || 100))
    .demandCommand(1, "Name a command")
    .recommendCommands()
    .strict()
    .exitProcess(false)
    .epilogue(GETTING_STARTED)
    .fail((message, error) => {
      if (!message) throw error;
      const said = message.replace(/\s+/g, " ").replace(/([^.?])$/, "$1.");
      throw new AceError("usage", `${said} Add --help to see the options.`);
    });
  for (const register of COMMANDS) register(program);
  if (args[0] === "--get-yargs-completions")
    (await import("./complete.js")).addCompletion(program, args.slice(2));
  await program.parseAsync();
}
