import { type Sample, STORY } from "../story.js";

const exchange = (toolUseId, command, text, status) => [
  { role: "assistant", content: [{ toolUse: { toolUseId, name: "shell", input: { command } } }] },
  { role: "user", content: [{ toolResult: { toolUseId, status, content: [{ text }] } }] },
];
const messages = (run) => [
  { role: "user", content: [{ text: STORY.task }, { injected: { text: STORY.harness } }] },
  { role: "assistant", content: [{ reasoningContent: {} }, { text: STORY.said }] },
  ...exchange(`${run}a`, STORY.badCommand, STORY.error, "error"),
  ...exchange(`${run}b`, STORY.goodCommand, STORY.output, "success"),
  { role: "user", content: [{ text: STORY.correction }, { cachePoint: { type: "default" } }] },
];
const request = (run) => ({ system: [{ text: STORY.harness }], messages: messages(run) });

export default Object.entries({
  "Converse messages": (run) => ({ json: messages(run) }),
  "Converse request": (run) => ({ json: request(run) }),
  "Bedrock invocation log": (run) => ({ json: { input: { inputBodyJson: request(run) } } }),
  "Strands snapshot": (run) => ({ json: { scope: "agent", data: { messages: messages(run) } } }),
  "Strands session": (run) => ({
    jsonl: messages(run).map((message, message_id) => ({ message, message_id })),
  }),
}).map(([name, log]) => ({ name, format: "bedrock", log })) satisfies Sample[];
