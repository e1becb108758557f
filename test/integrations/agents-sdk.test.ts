import { setTimeout as sleep } from "node:timers/promises";
import {
  Agent,
  MemorySession,
  OpenAIProvider,
  Runner,
  setTraceProcessors,
  setTracingDisabled,
  tool,
} from "@openai/agents";
import { expect, test } from "vitest";
import { z } from "zod";
import { wrapAgent } from "../../dist/openai-agents.js";
import { agentTurn, completion, http, modelServer } from "../support/model-server.js";
import { searchingModel } from "../support/project.js";
import { recorded } from "../support/record.js";
import { Sandbox } from "../support/sandbox.js";

// This takes the place of the exporter, so that no trace leaves the process.
const spans = [];
const nothing = async () => undefined;
setTraceProcessors([
  {
    onTraceStart: nothing,
    onTraceEnd: nothing,
    onSpanStart: nothing,
    onSpanEnd: async (span) => void spans.push(span.spanData),
    shutdown: nothing,
    forceFlush: nothing,
  },
]);

function findOrders({ limit }) {
  if (limit > 100) throw new Error("limit must be at most 100");
  return "order 7";
}

async function setUp({
  instructions = "Help.",
  errorFunction,
  execute = findOrders,
  tracing = false,
  config,
  server: given,
  ...options
} = {}) {
  setTracingDisabled(!tracing);
  const [server, box] = [given ?? (await searchingModel()), await Sandbox.withPlaybook()];
  const search = tool({
    name: "search",
    description: "Finds orders",
    parameters: z.object({ limit: z.number() }),
    errorFunction,
    execute,
  });
  const modelProvider = new OpenAIProvider({
    baseURL: server.env.OPENAI_BASE_URL,
    apiKey: "none",
    useResponses: false,
  });
  const plain = new Agent({ name: "shop", model: "stand-in", instructions, tools: [search] });
  const agent = wrapAgent(plain, {
    cwd: box.dir,
    runner: new Runner({ modelProvider, ...config }),
    ...options,
  });
  return {
    box,
    server,
    plain,
    agent,
    system: () => server.requests.at(-1).body.messages[0].content,
  };
}

test.each([
  ["the default", {}],
  ["the default, under a runner with no tracing,", { config: { tracingDisabled: true } }],
  [
    "its own, where traces may hold no details,",
    { errorFunction: () => "Sorry.", config: { traceIncludeSensitiveData: false } },
  ],
  ["its own", { errorFunction: () => "Sorry." }],
  [
    "its own, under a runner with no tracing,",
    { errorFunction: () => "Sorry.", tracing: true, config: { tracingDisabled: true } },
  ],
])("a tool that fails with %s error function teaches the next run", async (_, options) => {
  const { agent, plain, system } = await setUp(options);
  let ends = 0;
  plain.on("agent_end", () => ends++);
  expect((await agent.run("Find orders")).finalOutput).toBe("Done.");
  expect(system()).toBe("Help.");
  await agent.run("Find more");
  expect(system()).toMatch(/^Help\.\n\n.*`search`: Limit must be at most 100/s);
  expect([plain.instructions, ends, spans]).toEqual(["Help.", 2, []]);
});

test.each([{}, { tracingDisabled: true }])(
  "so does a tool of an agent that is handed the run, with %j",
  async (config) => {
    const turns = [["transfer_to_orders", {}], ["search", { limit: 500 }], "Done."];
    const server = await modelServer({
      agent: (request, { length }) => agentTurn(request, turns[length - 1]),
    });
    const { agent, plain, box } = await setUp({ server, config });
    plain.handoffs = [new Agent({ name: "orders", model: "stand-in", tools: plain.tools })];
    await agent.run("Find orders");
    expect(await box.texts()).toEqual([expect.stringContaining("at most 100")]);
  },
);

test("each of several calls at once keeps its own error, and one that recovers has none", async () => {
  const tool_calls = [1, 2, 3].map((limit) => ({
    id: `call_${limit}`,
    type: "function",
    function: { name: "search", arguments: JSON.stringify({ limit }) },
  }));
  const server = await modelServer({
    agent: (request, { length }) =>
      length > 1
        ? agentTurn(request, "Done.")
        : http(200, completion("", { message: { role: "assistant", tool_calls } })),
  });
  const execute = async ({ limit }) => {
    await Promise.reject(new Error("the cache is cold")).catch(() => sleep(30 - limit * 10));
    if (limit < 3) throw new Error(`shelf ${limit} is locked`);
    return "order 7";
  };
  let prompt = "";
  const model = ({ user }) => {
    prompt = user;
    return { diagnosis: "", lessons: [] };
  };
  await (await setUp({ server, execute, model })).agent.run("Find orders");
  expect(prompt).toMatch(/"limit":1}[^{]*shelf 1 is locked/);
  expect(prompt).toMatch(/"limit":2}[^{]*shelf 2 is locked/);
  expect(prompt).toMatch(/"limit":3}[^{]*order 7/);
  expect(prompt).not.toContain("cache is cold");
});

test("a stream teaches too, with dynamic instructions and a session", async () => {
  const { agent, server, system } = await setUp({
    instructions: ({ context }) => `Help ${context.who}.`,
  });
  const options = { stream: true, session: new MemorySession(), context: { who: "the buyer" } };
  for (const input of ["Find orders", "Find more"]) {
    const stream = await agent.run(input, options);
    let text = "";
    for await (const piece of stream.toTextStream()) text += piece;
    expect(text).toBe("Done.");
  }
  expect(system()).toMatch(/^Help the buyer\.\n\n.*at most 100/s);
  expect(JSON.stringify(server.requests.at(-1).body.messages)).toContain("Find orders");
  await agent.settled();
});

test("an agent that is handed the run gets the playbook too, before the user's filter", async () => {
  const server = await modelServer({
    agent: (request) =>
      agentTurn(request, request.body.tools?.length ? ["transfer_to_refunds", {}] : "Done."),
  });
  const seen = [];
  const callModelInputFilter = ({ modelData }) => seen.push(modelData.instructions) && modelData;
  const { agent, plain, box } = await setUp({ server, config: { callModelInputFilter } });
  plain.handoffs = [new Agent({ name: "refunds", model: "stand-in", instructions: "Refund." })];
  await box.ok(["add", "Round last."]);
  expect((await agent.run("My money")).lastAgent.name).toBe("refunds");
  const playbook = await box.ok(["render"]);
  expect(seen).toEqual([`Help.\n\n${playbook}`, `Refund.\n\n${playbook}`]);
  expect(server.requests.map(({ body }) => body.messages[0].content)).toEqual(seen);
});

test("a run that throws still teaches, and its error is passed on", async () => {
  const { agent, box } = await setUp({ errorFunction: null });
  await expect(agent.run("Find orders")).rejects.toThrow("at most 100");
  expect(await box.texts()).toEqual([expect.stringContaining("at most 100")]);
});

test("a tool's error is the signal unless there is feedback, and learning has a span", async () => {
  const prompts = [];
  const model = ({ user }) => prompts.push(user) && { diagnosis: "", lessons: [] };
  await (await setUp({ model, tracing: true })).agent.run("Find orders");
  await (
    await setUp({
      model,
      feedback: ({ finalOutput }) => ({ success: true, feedback: `I like "${finalOutput}"` }),
    })
  ).agent.run("Find orders");
  expect(prompts).toEqual([
    expect.stringContaining("OUTCOME: failure"),
    expect.stringContaining('OUTCOME: success\nFEEDBACK: I like "Done."'),
  ]);
  expect(spans.filter(({ name }) => name === "ace.learn")).toMatchObject([
    { data: { status: "nothing", ops: 0 } },
  ]);
});

test("a fault in ace is a warning, and the run goes on", async () => {
  const warnings = [];
  const { agent } = await setUp({
    cwd: Sandbox.empty().dir,
    onWarning: (message) => warnings.push(message),
  });
  expect((await agent.run("Find orders")).finalOutput).toBe("Done.");
  expect(warnings).toEqual([expect.stringContaining("not in a Git repository")]);
});

test("each run is recorded with what it was given, and a session's turns share a holdout", async () => {
  const { agent, box, system } = await setUp({ render: { holdout: 1 }, execute: () => "order 7" });
  const { bullet } = await box.json(["add", "Round last."]);
  const session = new MemorySession();
  await agent.run("Find orders", { session });
  await agent.run("Find more", { session });
  await agent.run("Find orders");
  const runs = recorded(box);
  expect(system()).toBe("Help.");
  expect(runs.map(({ withheld }) => withheld)).toEqual([[bullet.id], [bullet.id], [bullet.id]]);
  expect(runs[1].holdoutKey).toBe(runs[0].holdoutKey);
  expect(runs[2].holdoutKey).not.toBe(runs[0].holdoutKey);
});
