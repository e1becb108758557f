// Plays `claude` or `codex`. It notes each call in ~/calls.jsonl, and ~/plan.json says when it fails.
const { appendFileSync, readdirSync, readFileSync } = require("node:fs");
const { join } = require("node:path");

const [agent, ...args] = process.argv.slice(2);
const { env } = process;
const after = (flag) => args[args.indexOf(flag) + 1];
const input = readFileSync(0, "utf8");
const schema = JSON.parse(
  agent === "claude" ? after("--json-schema") : readFileSync(after("--output-schema"), "utf8"),
);
const call = { agent, args, input, schema, env, cwd: process.cwd(), files: readdirSync(".") };
const calls = join(env.HOME, "calls.jsonl");
appendFileSync(calls, `${JSON.stringify(call)}\n`);
const plan = JSON.parse(readFileSync(join(env.HOME, "plan.json"), "utf8"));
const fails = readFileSync(calls, "utf8").trim().split("\n").length > (plan.after ?? 0);

const advice = /Always count \w+ twice\./.exec(input)?.[0];
const reply = {
  reflection: {
    diagnosis: "A diagnosis.",
    lessons: advice ? [{ text: advice, section: "Tool use", evidence: advice }] : [],
    votes: [],
  },
  lessons: { lessons: [] },
  curation: { reasoning: "", ops: [] },
  duplicates: { pairs: [{ pair: 1, reason: "", verdict: "duplicate" }] },
  generation: { reasoning: "", bullet_ids: [], answer: "4" },
}[env.ACE_REPLY_NAME];
const print = (event) => process.stdout.write(`${JSON.stringify(event)}\n`);

if (fails && plan.hangs) setTimeout(() => undefined, 120_000);
else if (fails && plan.error) {
  const { error: message, status: api_error_status } = plan;
  if (agent === "codex") print({ type: "turn.failed", error: { message } });
  else
    print({
      type: "result",
      subtype: "success",
      is_error: true,
      result: message,
      api_error_status,
    });
  process.exitCode = 1;
} else if (agent === "claude") {
  const usage = {
    input_tokens: 10,
    cache_creation_input_tokens: 50,
    cache_read_input_tokens: 40,
    output_tokens: 7,
  };
  print({ type: "result", subtype: "success", is_error: false, structured_output: reply, usage });
} else {
  const usage = { input_tokens: 100, cached_input_tokens: 40, output_tokens: 7 };
  print({ type: "error", message: "Reconnecting... 1/5" });
  print({ type: "item.completed", item: { type: "agent_message", text: JSON.stringify(reply) } });
  print({ type: "turn.completed", usage });
}
