import { setTimeout as sleep } from "node:timers/promises";
import { AceError } from "../../errors.js";
import { AGENT_NAMES } from "../../integrations/hooks/agents.js";
import { playbookFlag } from "../../integrations/hooks/playbook-flag.js";
import { command, flag, invocationOf, numberFrom, storeFor, WRITES } from "../command.js";
import { MODEL, SAFETY } from "../options.js";
import { fail, printReport } from "../output.js";

// Claude Code may still be writing its log when the hook fires.
const SETTLE_MS = 1000;

export const hookCommand = command({
  usage: "hook <action> [agent]",
  summary: "Have a coding agent read the playbook, and learn from its sessions",
  examples: {
    "ace hook install claude": "Learn by rules after each session, for review",
    "ace hook install claude --via claude": "Have Claude Code itself read them, on your login",
    "ace hook install codex --model gpt-6-luna": "Send the redacted logs to a model",
    "ace hook install claude --holdout 0.2": "Withhold some bullets at random, to measure each",
    "ace hook status": "The queue, and the last error",
    "ace hook drain": "Learn from the queued logs now",
  },
  positionals: {
    action: {
      choices: ["install", "uninstall", "status", "drain", "run"] as const,
      demandOption: true,
    },
    agent: { choices: AGENT_NAMES },
  },
  options: {
    ...WRITES,
    local: flag("For Claude Code, use only the settings that are not committed"),
    model: {
      ...MODEL.model,
      describe: "The model that reads the logs (default: as in setup, $ACE_MODEL, or rules)",
    },
    "model-command": MODEL["model-command"],
    via: MODEL.via,
    timeout: MODEL.timeout,
    "redact-command": SAFETY["redact-command"],
    holdout: numberFrom("Withhold each bullet that is not pinned from this share of sessions", {
      least: 0,
      most: 1,
    }),
    settle: {
      ...flag("Wait a moment, and leave the logs of sessions that may go on"),
      hidden: true,
    },
  },
  async run(args) {
    const { action, agent, dryRun } = args;
    if (action === "run")
      return (await import("../hook-run.js")).answerHook([
        agent ?? "",
        ...(args.playbook ? ["-p", args.playbook] : []),
      ]);
    if (args.holdout !== undefined && action !== "install")
      throw new AceError("usage", "--holdout goes with `ace hook install`.");
    const views = await import("../views/hooks.js");
    const store = await storeFor(args);
    if (action === "status")
      return printReport(
        args,
        await (await import("../../integrations/hooks/status.js")).hookStatus(store, process.cwd()),
        (status) => views.describeStatus(status, playbookFlag(store)),
      );
    if (action === "drain") {
      if (dryRun) throw new AceError("usage", "`ace hook status` lists what `drain` would take.");
      if (args.settle) await sleep(SETTLE_MS);
      const drained = await (await import("../../integrations/hooks/drain.js")).drain(
        store.repo,
        process.env,
        { onlyDue: args.settle },
      );
      printReport(args, drained, views.describeDrained);
      for (const { error } of drained) if (error) fail(error);
      return;
    }
    if (!agent)
      throw new AceError("usage", `Name the agent: ace hook ${action} ${AGENT_NAMES.join("|")}`);
    const { install, uninstall } = await import("../../integrations/hooks/install.js");
    if (action === "install") {
      const { withStoredChoice } = await import("../../workflows/model-choice.js");
      const given = { ...invocationOf(args), redactCommand: args.redactCommand };
      const { flags, cwd, env, redactCommand } = withStoredChoice(store, given);
      printReport(
        args,
        await install(store, agent, { ...args, ...flags, cwd, env, redactCommand }),
        (report) => views.describeInstall(agent, report, dryRun, playbookFlag(store)),
      );
    } else
      printReport(args, { files: await uninstall(store, agent, dryRun) }, ({ files }) =>
        views.describeUninstall(agent, files, dryRun),
      );
  },
});
