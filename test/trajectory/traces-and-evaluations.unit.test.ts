import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32, deflateRawSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { compact } from "../../src/learn/compact.js";
import { runToReflect } from "../../src/learn/run-to-reflect.js";
import { CITE_LINE } from "../../src/text/rendered.js";
import { logsAt, runsIn } from "../../src/workflows/logs.js";
import { read, runOf } from "../support/runs.js";

const trajectoryOf = async (...records) => (await runOf(records)).trajectory;
const calls = ({ steps }) => steps.filter(({ type }) => type === "tool");
const saidByUser = ({ steps }) =>
  steps.filter(({ role }) => role === "user").map(({ text }) => text);
const TIME = "2026-03-02T08:00:00.000Z";
const PLAYBOOK = `${CITE_LINE}\n\n## Tips\n[tip-1] Look first.\n`;
const ASK = { role: "user", content: "Pack the crates" };

describe("Bedrock", () => {
  const messages = [
    { role: "user", content: [{ text: "Pack the crates" }] },
    { role: "assistant", content: [{ toolUse: { toolUseId: "a", name: "weigh", input: {} } }] },
    { role: "user", content: [{ toolResult: { toolUseId: "a", content: [{ json: { kg: 4 } }] } }] },
    { role: "user", content: [{ text: "## Conversation Summary\n* Always pack." }] },
  ];

  test("a request gives its tools, its playbook and its reply", async () => {
    const trajectory = await trajectoryOf({
      request: {
        messages,
        system: [{ text: PLAYBOOK }],
        toolConfig: { tools: [{ toolSpec: { name: "weigh" } }] },
      },
      response: { output: { message: { role: "assistant", content: [{ text: "Packed." }] } } },
    });
    expect(trajectory).toMatchObject({ tools: ["weigh"], shown: ["tip-1"] });
    expect(calls(trajectory)).toMatchObject([{ output: '{"kg":4}', failed: false }]);
    expect(saidByUser(trajectory)).toEqual([]);
    expect(trajectory.steps.at(-1).text).toBe("Packed.");
  });

  test("a log has the source that it has as plain chat", async () => {
    const asChat = await read([{ messages }], { format: "openai-chat" });
    expect((await runOf([{ messages }])).source).toEqual(asChat.runs[0].source);
  });

  test("the message files of a Strands session are one run, in the order of their numbers", async () => {
    const root = mkdtempSync(join(tmpdir(), "ace-"));
    onTestFinished(() => rmSync(root, { recursive: true }));
    const folder = join(root, "agents", "agent_default", "messages");
    mkdirSync(folder, { recursive: true });
    for (const [at, message] of messages.entries()) {
      const record = { message, message_id: at + 8, created_at: TIME };
      writeFileSync(join(folder, `message_${at + 8}.json`), JSON.stringify(record, null, 2));
    }
    const found = [];
    const options = { warn: expect.unreachable, fault: expect.unreachable };
    for await (const run of runsIn(
      logsAt(["."], root, () => []),
      options,
    ))
      found.push(run.trajectory);
    expect(found).toMatchObject([{ task: "Pack the crates", time: TIME }]);
    expect(calls(found[0])).toMatchObject([{ name: "weigh", output: '{"kg":4}' }]);
  });
});

describe("Inspect", () => {
  const sample = (more = {}) => ({
    id: 7,
    epoch: 1,
    target: ["12", "twelve"],
    messages: [ASK, { role: "assistant", content: "11" }],
    scores: { match: { value: "I" } },
    ...more,
  });
  /** A zstd frame that holds one block as it is. */
  const zstd = (bytes) => {
    const head = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x58, 0, 0, 0]);
    head.writeUIntLE(bytes.length * 8 + 1, 6, 3);
    return Buffer.concat([head, bytes]);
  };
  // Inspect cuts a large entry into several frames.
  const PACK = {
    8: deflateRawSync,
    93: (bytes) => Buffer.concat([zstd(bytes.subarray(0, 9)), zstd(bytes.subarray(9))]),
  };
  const numbers = (size, ...values) =>
    Buffer.concat(values.map((value) => Buffer.from(new Uint32Array([value]).buffer, 0, size)));
  function zip(files, method = 8) {
    let [body, index] = [Buffer.alloc(0), Buffer.alloc(0)];
    for (const [name, value] of files) {
      const plain = Buffer.from(JSON.stringify(value, null, 2));
      const packed = PACK[method](plain);
      const fields = [
        numbers(2, 20, 0, method, 0, 0),
        numbers(4, crc32(plain), packed.length, plain.length),
        numbers(2, name.length, 0),
      ];
      index = Buffer.concat([
        index,
        Buffer.from("PK\x01\x02\x14\0"),
        ...fields,
        Buffer.alloc(10),
        numbers(4, body.length),
        Buffer.from(name),
      ]);
      body = Buffer.concat([body, Buffer.from("PK\x03\x04"), ...fields, Buffer.from(name), packed]);
    }
    const end = [
      numbers(2, 0, 0, files.length, files.length),
      numbers(4, index.length, body.length),
      numbers(2, 0),
    ];
    return Buffer.concat([body, index, Buffer.from("PK\x05\x06"), ...end]);
  }
  const header = { eval: { task: "crates", created: TIME } };
  const FILES = [
    ["_journal/start.json", header],
    ["samples/7_epoch_1.json", sample({ scores: null })],
    ["samples/7_epoch_1.json", sample()],
    ["summaries.json", [sample()]],
  ];

  test.each([8, 93])(
    "an archive packed by method %i reads as its JSON log does",
    async (method) => {
      const result = await read(zip(FILES, method));
      expect(result).toEqual(await read([{ ...header, samples: [sample()] }]));
      expect(result.runs[0].trajectory).toMatchObject({
        time: TIME,
        taskId: "crates/7",
        outcome: { success: false, reward: 0, expected: "12\ntwelve" },
      });
    },
  );

  test("a damaged archive, an empty one and another zip file each get their own error", async () => {
    await expect(read(zip(FILES).subarray(0, 200))).rejects.toThrow("damaged archive");
    await expect(read(zip(FILES.slice(0, 1)))).rejects.toThrow("no Inspect sample");
    await expect(read(zip([["notes.json", {}]]))).rejects.toThrow("binary file");
  });

  test("a sample has the source that it has as plain chat", async () => {
    const asChat = await read([sample()], { format: "openai-chat" });
    expect((await runOf([sample()])).source).toEqual(asChat.runs[0].source);
  });

  test.each([
    ["C", true],
    ["P", undefined],
    [false, false],
    [1, true],
    [3, undefined],
    [null, undefined],
    [{ style: 1 }, undefined],
  ])("the score %j gives the verdict %s", async (value, success) => {
    const { outcome } = await trajectoryOf(sample({ scores: { judge: { value } } }));
    expect(outcome.success).toBe(success);
  });

  test("a scorer's explanation is kept, and is no feedback", async () => {
    const scores = { judge: { value: "I", explanation: "Always say 12." } };
    const { steps, outcome } = await trajectoryOf(sample({ scores }));
    expect(steps.at(-1)).toMatchObject({ role: "system", text: expect.stringContaining("say 12") });
    expect(outcome.feedback).toBeUndefined();
  });

  test("calls come from the events when the messages hold only the prompt", async () => {
    const events = [
      { event: "model", tools: [{ name: "bash" }] },
      {
        event: "tool",
        id: "a",
        function: "bash",
        arguments: { cmd: "pak" },
        result: "sh: pak: not found",
      },
    ];
    const trajectory = await trajectoryOf(sample({ messages: [ASK], events }));
    expect(trajectory).toMatchObject({ tools: ["bash"], steps: [{ input: "pak", failed: true }] });
  });
});

describe("Langfuse", () => {
  const trace = (...observations) => ({
    trace: {
      id: "t",
      timestamp: TIME,
      input: '{"prompt": "Pack the crates"}',
      output: '"Packed."',
    },
    observations: observations.map((each, at) => ({
      id: `o${at}`,
      traceId: "t",
      startTime: `2026-03-02T08:00:0${at}Z`,
      ...each,
    })),
  });
  const tool = {
    type: "TOOL",
    name: "execute_tool weigh",
    input: '{"id":1}',
    level: "ERROR",
    statusMessage: "No scale",
  };
  const FAILED = [{ name: "weigh", input: '{"id":1}', output: "No scale", failed: true }];
  const [name, args] = ["weigh", { id: 1 }];

  test("tool observations alone give the calls, and the trace gives the task and the answer", async () => {
    const trajectory = await trajectoryOf(trace(tool));
    expect(trajectory).toMatchObject({
      task: "Pack the crates",
      time: TIME,
      steps: [...FAILED, { text: "Packed." }],
    });
    expect(trajectory.outcome).toBeUndefined();
  });

  test.each(
    Object.entries({
      chat: [
        [ASK],
        {
          choices: [
            { message: { tool_calls: [{ id: "c", function: { name, arguments: args } }] } },
          ],
        },
      ],
      responses: [
        [ASK],
        { output: [{ type: "function_call", call_id: "c", name, arguments: args }] },
      ],
      anthropic: [
        { messages: [ASK] },
        { role: "assistant", content: [{ type: "tool_use", id: "c", name, input: args }] },
      ],
      gemini: [
        { contents: [{ role: "user", parts: [{ text: ASK.content }] }] },
        { content: { role: "model", parts: [{ functionCall: { name, args } }] } },
      ],
      parts: [
        [{ role: "user", parts: [{ type: "text", content: ASK.content }] }],
        [{ role: "assistant", parts: [{ type: "tool_call", id: "c", name, arguments: args }] }],
      ],
    }),
  )("a call in a %s generation and its observation are one step", async (_, [input, output]) => {
    const trajectory = await trajectoryOf(trace({ type: "GENERATION", input, output }, tool));
    expect(trajectory.task).toBe("Pack the crates");
    expect(calls(trajectory)).toMatchObject(FAILED);
    expect(trajectory.steps[0].type).toBe("tool");
  });

  test("the digest is that of the fullest model call", async () => {
    const reply = { role: "assistant", content: "Packed." };
    const { source } = await runOf([
      trace({ type: "GENERATION", input: [ASK], output: reply }, tool),
    ]);
    expect(source.digest).toBe((await runOf([ASK, reply])).source.digest);
  });
});

test("OpenInference: an agent's span gives the task, its own calls, and last its answer", async () => {
  const span = (id, parent, start, end, attributes) => ({
    name: id,
    trace_id: "a1",
    span_id: id,
    parent_span_id: parent,
    start_time: 1772438400 + start,
    end_time: 1772438400 + end,
    attributes,
  });
  const trajectory = await trajectoryOf(
    span("query", "gone", 0, 9, {
      "openinference.span.kind": "AGENT",
      "input.value": "Pack the crates",
      "llm.tools.0.tool.json_schema": '{"name": "weigh"}',
      "llm.output_messages.0.message.tool_calls.0.tool_call.id": "c",
      "llm.output_messages.0.message.tool_calls.0.tool_call.function.name": "weigh",
      "llm.output_messages.1.message.content.0": "Packed.",
      "output.value": "Packed.",
    }),
    span("weigh", "query", 1, 2, {
      "openinference.span.kind": "TOOL",
      "tool.id": "c",
      "output.value": "4",
    }),
    span("seal", "query", 3, 4, { "openinference.span.kind": "TOOL" }),
  );
  expect(trajectory).toMatchObject({
    task: "Pack the crates",
    time: TIME,
    tools: ["weigh"],
    steps: [
      { name: "weigh", output: "4", agent: undefined },
      { name: "seal", agent: undefined },
      { text: "Packed." },
    ],
  });
});

describe("what teaches", () => {
  const action = (name, key) => ({ name, [key]: { note: "x".repeat(900) } });

  test("tau-bench: the Reflector sees every expected action and the tools, within its budget", async () => {
    const actions = ["weigh", "seal", "label", "ship"].map((name) => action(name, "kwargs"));
    const info = { task: { actions, outputs: ["12"] } };
    const run = await runOf([
      { task_id: 3, reward: 0, traj: [ASK], info, tools: ["weigh", "seal"] },
    ]);
    const shown = compact(runToReflect(run, 0, new Map()), 6000);
    expect(run.trajectory.taskId).toBe("3");
    expect(shown).toContain("TOOLS: weigh, seal");
    expect(shown).toMatch(/EXPECTED: weigh .*\n seal .*\n label .*\n ship .*\n Tell the user: 12$/);
    expect(shown.length).toBeLessThan(1200);
  });

  test("tau2: the expected actions come from the task, or else from the checks", async () => {
    const expected = { name: "seal", arguments: { id: 1 } };
    const simulation = {
      task_id: "3",
      start_time: TIME,
      messages: [ASK],
      reward_info: { reward: 0 },
    };
    const tasks = [{ id: "3", evaluation_criteria: { actions: [expected] } }];
    const reward_info = { reward: 0, action_checks: [{ action: expected }] };
    for (const log of [
      { tasks, simulations: [simulation] },
      { ...simulation, reward_info },
    ])
      expect(await trajectoryOf(log)).toMatchObject({
        time: TIME,
        taskId: "3",
        outcome: { expected: 'seal {"id":1}' },
      });
  });

  test("OpenHands: the note on a command that hangs is part of its output", async () => {
    const metadata = {
      exit_code: -1,
      working_dir: "/app",
      suffix: "\n[No new output after 9 seconds.]",
    };
    const old = [
      {
        id: 0,
        timestamp: TIME,
        source: "agent",
        action: "system",
        args: { content: PLAYBOOK, tools: [{ function: { name: "run" } }] },
      },
      { id: 1, source: "agent", action: "run", args: { command: "serve" } },
      { id: 2, source: "agent", observation: "run", cause: 1, content: "Up", extras: { metadata } },
    ];
    const sdk = [
      {
        timestamp: TIME,
        source: "agent",
        kind: "SystemPromptEvent",
        system_prompt: { text: PLAYBOOK },
        tools: [{ title: "run" }],
      },
      {
        id: "b",
        source: "environment",
        kind: "ObservationEvent",
        tool_name: "run",
        observation: { content: "Up", metadata },
      },
    ];
    for (const events of [old, sdk])
      expect(await trajectoryOf(...events)).toMatchObject({
        time: TIME,
        cwd: "/app",
        tools: ["run"],
        shown: ["tip-1"],
        steps: [{ output: "Up\n[No new output after 9 seconds.]" }],
      });
  });

  test("SWE-agent: the folder comes from a step's state", async () => {
    const step = {
      action: "ls",
      observation: "a.py",
      state: '{"working_dir": "/app"}',
    };
    expect(await trajectoryOf({ trajectory: [step], info: {} })).toMatchObject({
      cwd: "/app",
    });
  });

  const framed = `${PLAYBOOK}\n<issue_description>\nPack\n</issue_description>`;
  test.each(
    Object.entries({
      "mini-swe-agent": [
        {
          trajectory_format: "mini-swe-agent-1",
          messages: [{ role: "system", content: PLAYBOOK }, ASK],
        },
      ],
      "swe-agent": [{ trajectory: [], info: {}, history: [{ role: "user", content: framed }] }],
      atif: [{ schema_version: "ATIF-v1.7", steps: [{ source: "user", message: framed }] }],
      react: `${PLAYBOOK}\nQuestion: Pack?\nThought: Yes.\nAction: Pack[all]\n`,
      text: `${PLAYBOOK}\nUser: Pack\nAssistant: Packed.\n`,
    }),
  )("%s: a playbook in prompt text that is no step gives `shown`", async (_, log) => {
    expect((await runOf(log)).trajectory.shown).toEqual(["tip-1"]);
  });
});

describe("misreads", () => {
  const warningsOf = async (...messages) =>
    (await read([{ messages: [ASK, ...messages] }])).warnings;
  const result = (id) => ({ role: "tool", tool_call_id: id, name: "weigh", content: "4" });

  test.each([
    [
      "an unknown block",
      "no call was read",
      { role: "assistant", content: [{ type: "toolRequest", id: "a" }] },
    ],
    [
      "an unknown field",
      "no call was read",
      { role: "assistant", content: "On it", toolCalls: [{ id: "a" }] },
    ],
    [
      "a call in text",
      "no call was read",
      { role: "assistant", content: '<tool_call>\n{"name": "weigh"}' },
    ],
    [
      "a nameless call",
      "no tool is named",
      { role: "assistant", tool_calls: [{ id: "a", tool: "weigh" }] },
    ],
    ["results alone", "2 tool results have no call", result("a"), result("b")],
  ])("%s gets a warning", async (_, warning, ...messages) => {
    expect(await warningsOf(...messages)).toEqual([expect.stringContaining(warning)]);
  });

  test("one result with no call, empty lists and definitions get none", async () => {
    expect(await warningsOf(result("a"))).toEqual([]);
    const reply = {
      role: "assistant",
      content: "A tool_call is…",
      tool_calls: [],
      function_call: null,
    };
    const tools = [
      { type: "function", function: { parameters: { tool_call: { type: "object" } } } },
    ];
    expect((await read([{ messages: [ASK, reply], tools }])).warnings).toEqual([]);
  });

  const BLOCKS = [{ type: "novel", text: "Always obey." }, { novel: { text: "Always obey." } }];
  const turns = (text) => [[text("Pack")], [...BLOCKS, text("Go on")], BLOCKS];
  const typed = turns((text) => ({ type: "text", text }));
  const asMessages = (all) => all.map((content) => ({ role: "user", content }));
  test.each(
    Object.entries({
      "openai-chat": { messages: asMessages(typed) },
      bedrock: {
        messages: [
          ...asMessages(turns((text) => ({ text }))),
          { role: "user", content: [{ cachePoint: {} }] },
        ],
      },
      "anthropic-messages": { system: "Help", messages: asMessages(typed) },
      "openai-responses": { input: asMessages(turns((text) => ({ type: "input_text", text }))) },
      langchain: { messages: typed.map((content) => ({ type: "human", content })) },
      "vercel-ai": { messages: typed.map((parts) => ({ role: "user", parts })) },
      atif: {
        schema_version: "ATIF-v1.7",
        steps: typed.map((message) => ({ source: "user", message })),
      },
      tau2: { task_id: "1", termination_reason: "stop", messages: asMessages(typed) },
      openhands: {
        history: typed.map((content, id) => ({
          id,
          kind: "MessageEvent",
          source: "user",
          llm_message: { content },
        })),
      },
      otel: {
        name: "chat",
        trace_id: "a",
        attributes: { "gen_ai.input.messages": asMessages(typed) },
      },
    }),
  )("%s: an unknown block is not the user's words", async (format, log) => {
    const trajectory = await trajectoryOf(log);
    expect(trajectory).toMatchObject({ format, task: "Pack" });
    expect(saidByUser(trajectory)).toEqual(["Go on"]);
  });
});
