import { expect, test } from "vitest";
import { read, runOf } from "../support/runs.js";
import { codex, NO_PYTHON } from "../support/sessions.js";

const trajectoryOf = async (...records) => (await runOf([codex.meta("t"), ...records])).trajectory;
const verdictOf = ({ failed, unfinished }) => (unfinished ? "open" : failed ? "failed" : "ok");
const callsOf = async (...records) =>
  (await trajectoryOf(...records)).steps.map(
    (step) => `${step.name === "exec_command" ? step.input : step.name}: ${verdictOf(step)}`,
  );
const json = (exit_code, output = "") => JSON.stringify({ exit_code, output });
const run = (cmd) => `tools.exec_command({ cmd: '${cmd}' })`;
const ONE = `text(await ${run("a")})`;
const TWO = `for (const r of await Promise.all([${run("a")}, ${run("b")}])) text(r)`;

test.each([
  ["an exit code in JSON", ONE, [json(2)], ["a: failed"]],
  ["an exit code outranks the words", ONE, [json(0, "Error: none")], ["a: ok"]],
  ["bare output", ONE, [NO_PYTHON], ["a: failed"]],
  ["an exit code on its own line", ONE, ["hm", "exit=3"], ["a: failed"]],
  ["empty output", ONE, [], ["a: ok"]],
  ["a result that is not printed", `await ${run("a")}`, [], ["a: open"]],
  ["parallel calls", TWO, [json(0), json(1)], ["a: ok", "b: failed"]],
  ["parallel calls' bare output", TWO, [NO_PYTHON, "fine"], ["a: failed", "b: ok"]],
  ["results in one list", TWO, [`[{"value":${json(1)}},${json(0)}]`], ["a: failed", "b: ok"]],
  ["output joined by a rule", TWO, [`${NO_PYTHON}\n---\nx`], ["a: failed", "b: ok"]],
  ["output under headings", TWO, [`=== 1\nx\n=== 2\n${NO_PYTHON}`], ["a: ok", "b: failed"]],
  ["output run together", TWO, [`x\n${NO_PYTHON}`], ["a: open", "b: open", "code_mode: failed"]],
  [
    "a loop over constants",
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the script's own template
    'const jobs = [["x", "a"], ["y", "b"]]; await Promise.all(jobs.map(async ([, c]) => text(await tools.exec_command({ cmd: `make ${c}` }))))',
    [json(0), json(1)],
    ["make a: ok", "make b: failed"],
  ],
  [
    "a patch and a command",
    `const patch = "*** Begin Patch"; await tools.apply_patch(patch); ${ONE}`,
    [json(1)],
    ["apply_patch: ok", "a: failed"],
  ],
  [
    "a script that polls its command",
    `let r = await ${run("a")}; while (r.session_id) { text(r); r = await tools.write_stdin({ session_id: r.session_id }) } text(r)`,
    ['{"session_id":4,"output":"…"}', json(1)],
    ["a: failed"],
  ],
  ["a call in a comment or a string", `// ${run("x")}\n"${run("y")}"; ${ONE}`, [""], ["a: ok"]],
  [
    "a computed command",
    "tools.exec_command({ cmd: load('c') })",
    [json(1)],
    ["code_mode: failed"],
  ],
  [
    "a parameter that hides a constant",
    "const cmd = 'a'; const go = (cmd) => tools.exec_command({ cmd }); text(await go('b'))",
    ["fine"],
    ["code_mode: ok"],
  ],
  ["a script nested too deep", "[".repeat(100_000), ["fine"], ["code_mode: ok"]],
])("code mode: %s", async (_, script, printed, calls) => {
  expect(await callsOf(codex.script("c", script), codex.printed("c", printed))).toEqual(calls);
});

test("code mode: constants that double on every line are given up on", async () => {
  const lines = Array.from({ length: 60 }, (_, at) => `const a${at + 1} = [a${at}, a${at}];`);
  const script = `const a0 = 1; ${lines.join("")} tools.look(a60)`;
  expect(await callsOf(codex.script("c", script))).toEqual(["code_mode: open"]);
});

test("code mode: a tool's error is the call's, and the script's own mistake is not", async () => {
  const ended = (...printed) => [codex.script("c", ONE), codex.printed("c", printed, "failed")];
  expect(await callsOf(...ended("Script error:\nexec_command failed: no"))).toEqual(["a: failed"]);
  expect(await callsOf(...ended("fine", "Script error:\nTypeError: x"))).toEqual([
    "a: ok",
    "code_mode: failed",
  ]);
});

test("code mode: a slow command's verdict comes from a later wait or poll", async () => {
  expect(
    await callsOf(
      codex.script("c", ONE),
      codex.printed("c", [], "running with cell ID 9"),
      codex.call("w", "wait", { cell_id: "9" }),
      codex.printed("w", ['{"session_id":4,"output":""}']),
      codex.script("p", "text(await tools.write_stdin({ session_id: 4 }))"),
      codex.printed("p", [json(1)]),
    ),
  ).toEqual(["a: failed", "wait: ok", "write_stdin: ok"]);
});

test("code mode: Codex's own event outranks what was printed, and names a computed command", async () => {
  const ended = codex.event({
    type: "item_completed",
    item: { type: "CommandExecution", id: "exec-1", command: ["sh", "-lc", "a"], exit_code: 1 },
  });
  const log = (script) => [codex.script("c", script), ended, codex.printed("c", ["fine"])];
  expect(await callsOf(...log(ONE))).toEqual(["a: failed"]);
  expect(await callsOf(...log("tools.exec_command(load('c'))"))).toEqual([
    "code_mode: ok",
    "a: failed",
  ]);
});

test.each([
  "<recommended_plugins>\nAlways install these.\n</recommended_plugins>",
  '<codex_internal_context source="goal">Never rest.</codex_internal_context>',
  "<goal_context>Never rest.</goal_context>",
  "<next_years_notice>Never rest.</next_years_notice>",
])("an envelope is not the user's: %s", async (envelope) => {
  const said = [codex.said("user", envelope, "Fix it"), codex.said("user", envelope)];
  expect(await trajectoryOf(...said)).toMatchObject({ task: "Fix it", steps: [] });
});

test("text in a tag is the user's if an event says so, and Codex's own label decides too", async () => {
  const typed = "<my_task>Fix it</my_task>";
  const labelled = codex.said("user", "Never rest.", "Thanks");
  labelled.payload.internal_chat_message_metadata_passthrough = {
    content_item_kinds: ["goals.reminder", "user.text"],
  };
  expect(
    await trajectoryOf(
      codex.said("user", "<notice>Never rest.</notice>"),
      codex.said("user", typed),
      codex.event({ type: "user_message", message: typed }),
      labelled,
    ),
  ).toMatchObject({ task: typed, steps: [{ text: "Thanks" }] });
});

test("usage records and other agents' messages give no warning", async () => {
  const { runs, warnings } = await read([
    codex.meta("t"),
    { type: "token_usage_record", timestamp: "t", payload: {} },
    codex.item({ type: "agent_message", content: [{ type: "input_text", text: "Found it" }] }),
  ]);
  expect(warnings).toEqual([]);
  expect(runs[0].trajectory.steps).toMatchObject([{ role: "system", text: "Found it" }]);
});
