import { AceError } from "../../errors.js";
import { EXPORT_FORMATS } from "../../render/export.js";
import { counted } from "../../text/plain.js";
import { choice, command, flag, numberFrom, text, texts, WRITES, where } from "../command.js";
import { BUDGET } from "../options.js";
import { note, printJson } from "../output.js";
import { describeLeftOut } from "../render-arguments.js";

const CHOOSING = {
  budget: { ...BUDGET, describe: "Tokens to fit in: pinned bullets, then the best" },
  query: {
    ...text("Keep the bullets that bear on this text, the most relevant first"),
    alias: "q",
  },
  path: texts(
    "Leave out bullets for other places than this file or folder; give it again for more",
  ),
  section: texts("Only this section; give it again for more"),
  tag: texts("Only bullets with this tag; give it again for more"),
  "min-confidence": numberFrom("Only bullets with this share of helpful votes", {
    least: 0,
    most: 1,
  }),
  "min-helpful": numberFrom("Only bullets with this many helpful votes", { least: 0, whole: true }),
  base: text("Put the playbook as of this revision first, for the provider's cache"),
} as const;

const HOLDING_OUT = {
  holdout: numberFrom("Withhold each bullet that is not pinned from this share of keys", {
    least: 0,
    most: 1,
  }),
  key: text("For --holdout, the id of the run or the user. One key always gets the same bullets."),
} as const;

export const renderCommand = command({
  usage: "render",
  summary: "Print the playbook for a system prompt",
  examples: {
    'my-agent --system "$(ace render)"': "Give the lessons to an agent",
    'ace render --query "refund an order" --budget 1500': "Only what this task needs",
    "ace render --path packages/api/src/db.ts": "Leave out bullets for other places",
    "ace render -p default -p backend": "Two playbooks in one prompt",
    "ace render --no-cite": "With no ids, for an agent that talks to customers",
    "ace render --base v1.4 --stats": "Keep the start of the prompt as it was",
    'ace render --holdout 0.2 --key "$RUN_ID" --json': "Withhold some at random, to measure each",
    "ace render --into AGENTS.md": "Keep a block in a file that your agent reads",
  },
  options: {
    ...WRITES,
    playbook: {
      ...texts("A playbook's name or path (default: default); give it again for more"),
      alias: "p",
    },
    rev: text("The revision to render (default: the work tree)"),
    format: choice(
      ["prompt", ...EXPORT_FORMATS],
      "For a prompt (the default), or for another ACE tool",
    ),
    counters: flag("Show votes, which makes the text change more often"),
    cite: flag("Show ids, and ask the agent to cite them. Use --no-cite where it faces customers."),
    stats: flag("Say its size, and how much of it the last render with --stats began with"),
    into: texts("Keep a marked block in this file, such as AGENTS.md or a SKILL.md"),
    check: flag("With --into, write nothing, and exit with 1 if the block is stale"),
    ...CHOOSING,
    ...HOLDING_OUT,
  },
  groups: { "Choosing bullets:": CHOOSING, "A holdout:": HOLDING_OUT },
  async run(args) {
    const { format = "prompt", into, json } = args;
    const clash = [...Object.keys({ ...CHOOSING, ...HOLDING_OUT }), "into", "stats"].find(
      (name) => args[name] !== undefined,
    );
    if (format !== "prompt" && clash)
      throw new AceError(
        "usage",
        `--format ${format} exports the whole playbook, so it takes no --${clash}.`,
      );
    if (args.check && !into) throw new AceError("usage", "--check needs --into FILE.");
    if (args.cite === false && (into || format !== "prompt"))
      throw new AceError(
        "usage",
        `${into ? "A block's" : "An export's"} bullets are known by their ids, so ${into ? "--into" : `--format ${format}`} takes no --no-cite.`,
      );
    checkHoldoutFlags(args);
    const { bulletsForAgent, distinctReaders, playbookForAgent } = await import(
      "../../workflows/render.js"
    );
    const [first, ...others] = args.playbook ?? [];
    const playbooks = distinctReaders([
      where({ playbook: first }),
      ...others.map((playbook) => where({ playbook })),
    ]);
    if (format !== "prompt") {
      if (playbooks.length > 1)
        throw new AceError("usage", `--format ${format} exports one playbook, so give -p once.`);
      const { bullets } = await bulletsForAgent(playbooks[0], args.rev);
      const { exportBullets } = await import("../../render/export.js");
      return void process.stdout.write(exportBullets(bullets, json ? "json" : format));
    }
    if (into) {
      const { renderIntoFiles } = await import("../render-into.js");
      return renderIntoFiles(playbooks, into, args);
    }
    const rendering = await playbookForAgent(playbooks, args);
    const stats = args.stats ? await import("../../workflows/render-stats.js") : undefined;
    const prefixShare = await stats?.prefixShare(playbooks[0], rendering.text);
    if (json) printJson({ ...rendering, prefixShare });
    else process.stdout.write(rendering.text);
    if (rendering.leftOut > 0) note(describeLeftOut(rendering.leftOut));
    const withheld = rendering.withheld?.length ?? 0;
    if (args.query && rendering.ids.length + rendering.leftOut + withheld === 0)
      note("No bullet matches the query.");
    if (prefixShare === undefined) return;
    const cached =
      prefixShare === null
        ? "There is no earlier render with --stats to compare it with."
        : `${Math.floor(prefixShare * 1000) / 10}% of it is a prefix of the last render.`;
    note(`${counted(rendering.ids.length, "bullet")}, about ${rendering.tokens} tokens. ${cached}`);
  },
});

function checkHoldoutFlags(args: { holdout?: number; key?: string; into?: string[] }): void {
  const [hasShare, hasKey] = [args.holdout !== undefined, args.key !== undefined];
  if (args.into && (hasShare || hasKey))
    throw new AceError(
      "usage",
      `Every run reads the same block, so --into takes no --${hasShare ? "holdout" : "key"}. For a coding agent, use \`ace hook install AGENT --holdout SHARE\`.`,
    );
  if (hasShare && !args.key?.trim())
    throw new AceError("usage", "--holdout needs --key TEXT, such as the id of the run.");
  if (hasKey && !hasShare) throw new AceError("usage", "--key needs --holdout SHARE, such as 0.2.");
}
