import { type Sample, STORY } from "../story.js";

const exchange = (id, cmd, result) => [
  { role: "assistant", content: "", tool_calls: [{ id, function: "bash", arguments: { cmd } }] },
  { role: "tool", tool_call_id: id, function: "bash", content: "", ...result },
];
const sample = (run) => ({
  id: 1,
  epoch: 1,
  target: "3",
  messages: [
    { role: "user", content: STORY.task, source: "input" },
    { role: "assistant", content: [{ type: "text", text: STORY.said }] },
    ...exchange(`${run}a`, STORY.badCommand, { error: { type: "unknown", message: STORY.error } }),
    ...exchange(`${run}b`, STORY.goodCommand, { content: "attachment://a1" }),
    { role: "user", content: STORY.harness },
    { role: "user", content: STORY.correction, source: "operator" },
  ],
  attachments: { a1: STORY.output },
});

export default Object.entries({
  "Inspect sample": (run) => ({ json: sample(run) }),
  "Inspect log": (run) => ({ json: { eval: { task: "build" }, samples: [sample(run)] } }),
}).map(([name, log]) => ({ name, format: "inspect", log })) satisfies Sample[];
