import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import * as z from "zod";
import { AceError, orError } from "../errors.js";
import { bareId, whyHidden } from "../playbook/bullet.js";
import { describeVote } from "../playbook/ops.js";
import { listWithHeadings } from "../render/render.js";
import { matching } from "../render/select.js";
import { openStore, type StoreOptions } from "../store/store.js";
import { randomId } from "../text/hash.js";
import { oneLine, visible } from "../text/plain.js";
import type { Invocation } from "../workflows/context.js";
import { type AgentReport, proposeLesson, proposeVote } from "../workflows/learn/from-agent.js";
import { learnOrThrow } from "../workflows/learn/learn.js";
import { opsLearned } from "../workflows/learn/report.js";
import { logOf } from "../workflows/logs.js";
import { bulletsForAgent, playbookForAgent } from "../workflows/render.js";
import { locateBullet } from "../workflows/story.js";

interface McpOptions extends StoreOptions, Invocation {
  version: string;
  redactCommand?: string;
}

const INSTRUCTIONS =
  "This project keeps a playbook of lessons from earlier runs. Call playbook_render when you start a task, and playbook_search when something fails. Vote on the bullets that mattered, and propose what the next run should know with playbook_learn.";

const READS = { readOnlyHint: true, openWorldHint: false };
const PROPOSES = {
  readOnlyHint: false,
  destructiveHint: false,
  idempotentHint: true,
  openWorldHint: false,
};
const optionalText = (description: string) => z.string().optional().describe(description);

/**
 * What an agent writes goes to the review branch, and is not rendered until a person accepts it.
 */
export function mcpServer(options: McpOptions): McpServer {
  const server = new McpServer(
    { name: "git-ace", version: options.version },
    { instructions: INSTRUCTIONS },
  );
  const by = { id: randomId(), name: "mcp" };

  server.registerTool(
    "playbook_render",
    {
      description: "Read the playbook: lessons from earlier runs in this project, each with an id.",
      inputSchema: {
        query: optionalText("The task in hand. Only the bullets that bear on it are given."),
        budget: z.int().positive().optional().describe("At most this many tokens."),
        section: optionalText("Only this section."),
        tag: optionalText("Only bullets with this tag."),
        path: z
          .union([z.string(), z.array(z.string())])
          .optional()
          .describe("The files or folders in hand. Bullets for other places are left out."),
        cite: z.boolean().optional().describe("False leaves out the ids, which a vote needs."),
      },
      annotations: READS,
    },
    (input) =>
      answer(async () => {
        const { text, leftOut } = await playbookForAgent(options, input);
        return (
          (text || "There is no bullet to show.") +
          (leftOut > 0 ? `\n(${leftOut} more did not fit the budget.)` : "")
        );
      }),
  );

  server.registerTool(
    "playbook_search",
    {
      description:
        "Find the bullets most relevant to some words, such as an error message, with their votes.",
      inputSchema: {
        query: z.string().min(1),
        limit: z.int().positive().optional().describe("The default is 8."),
      },
      annotations: READS,
    },
    ({ query, limit = 8 }) =>
      answer(async () => {
        const { bullets, margin } = await bulletsForAgent(options);
        const shown = bullets.filter((bullet) => !whyHidden(bullet, margin));
        const found = matching(shown, query).slice(0, limit);
        return listWithHeadings(found, true) || "No bullet matches.";
      }),
  );

  server.registerTool(
    "playbook_vote",
    {
      description:
        "Say that a bullet helped you or misled you. Vote once on each, and only on one that you acted on.",
      inputSchema: {
        id: z.string().describe("Such as mis-48213907."),
        vote: z.enum(["helpful", "harmful"]),
      },
      annotations: PROPOSES,
    },
    ({ id: given, vote }) =>
      answer(async () => {
        const id = bareId(given);
        const store = await openStore(options);
        await locateBullet(options, id);
        const report = await proposeVote(store, by, { id, vote, basis: "model" });
        if (report.trajectories.every(({ status }) => status === "nothing"))
          throw new AceError(
            "not-found",
            `No vote was counted: you have voted on ${id} already, or it has not reached the default branch.`,
          );
        return describeProposed(report);
      }),
  );

  server.registerTool(
    "playbook_learn",
    {
      description:
        "Propose a lesson for later runs, for a person to review. Give either `lesson`, or a `trajectory` for ace to draw lessons from.",
      inputSchema: {
        lesson: optionalText(
          "When it applies, what to do and why, with the exact command or parameter. It must hold for other tasks.",
        ),
        section: optionalText("For `lesson`, such as Tool use or Common mistakes."),
        trajectory: z
          .union([z.string(), z.looseObject({}), z.array(z.looseObject({}))])
          .optional()
          .describe(
            'A log of the run, such as {"task", "steps": [{"type": "tool", "name", "input", "output", "failed"}]}.',
          ),
        feedback: optionalText("For `trajectory`: what the user said of the run."),
        outcome: z.enum(["success", "failure"]).optional(),
      },
      annotations: PROPOSES,
    },
    ({ lesson, section, trajectory, feedback, outcome }) =>
      answer(async () => {
        if (!lesson === !trajectory)
          throw new AceError("usage", "Give either `lesson` or `trajectory`.");
        const store = await openStore(options);
        const filter = { command: options.redactCommand, cwd: options.cwd };
        if (lesson)
          return describeProposed(
            await proposeLesson(store, by, { text: lesson, section }, filter),
          );
        const request = {
          ...options,
          feedback,
          outcome,
          flags: { ...options.flags, review: true },
        };
        return describeProposed(await learnOrThrow(store, [logOf(trajectory, by.name)], request));
      }),
  );
  return server;
}

async function answer(work: () => Promise<string>): Promise<CallToolResult> {
  const result = await orError(work);
  if (typeof result === "string") return { content: [{ type: "text", text: result }] };
  return { content: [{ type: "text", text: visible(result.message) }], isError: true };
}

function describeProposed({ trajectories, patterns, branch, errors }: AgentReport): string {
  const faults = [...errors, ...trajectories.flatMap(({ error }) => error ?? [])];
  if (faults.length > 0) throw new AceError("git-failed", faults.join("\n"));
  const ops = opsLearned({ trajectories, patterns });
  return [
    ...ops.map(
      (op) =>
        `${op.op} [${op.id}] ${op.op === "vote" ? describeVote(op) : ("text" in op && op.text) || ""}`,
    ),
    ...trajectories.flatMap(({ refused }) =>
      refused.map(({ text, reason }) => `Refused, as ${reason}: ${text}`),
    ),
    ops.length > 0 ? `This waits for a person's review on ${branch}.` : "Nothing new was proposed.",
  ]
    .map(oneLine)
    .join("\n");
}
