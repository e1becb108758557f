import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";

export const LATENCY_MS = 250;

/** One new lesson for each trajectory, in a reply that each tool can read as its own. */
function replyTo(prompt, number) {
  const text = `Before changing booking kind ${number}, read its fare rules with \`get_fare_${number}\` and confirm the fee.`;
  const evidence = /^TASK: (.{10,60})/m.exec(prompt)?.[1] ?? "";
  const lessons = prompt.split("# Lessons\n")[1]?.match(/^\d+(?=\. )/gm) ?? [];
  return {
    diagnosis: "The fare rules were not read.",
    lessons: [{ text, section: "Strategies", evidence }],
    votes: [],
    ops: lessons.map((lesson) => ({
      lesson: Number(lesson),
      op: "add",
      id: null,
      section: null,
      text: null,
    })),
    insights: [{ content: text, section: "strategies" }],
    reasoning: "It is new.",
    correct_approach: text,
    key_insight: text,
    operations: [{ op: "ADD", type: "ADD", section: "strategies", content: text }],
    update: {
      reasoning: "It is new.",
      operations: [{ type: "ADD", section: "strategies", content: text }],
    },
  };
}

/** A model on loopback that takes a fixed time, and counts what it is sent. */
export async function standIn({ reply = replyTo, latencyMs = LATENCY_MS } = {}) {
  let seen = { calls: 0, characters: 0 };
  const server = createServer(async (request, response) => {
    const { messages, model } = JSON.parse(Buffer.concat(await request.toArray()));
    const prompt = messages
      .map(({ content }) => (typeof content === "string" ? content : JSON.stringify(content)))
      .join("\n");
    seen.characters += prompt.length;
    const message = { role: "assistant", content: JSON.stringify(reply(prompt, ++seen.calls)) };
    await sleep(latencyMs);
    const usage = { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(
      JSON.stringify({
        id: "1",
        object: "chat.completion",
        created: 1,
        model,
        usage,
        choices: [{ index: 0, finish_reason: "stop", message }],
      }),
    );
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  server.unref();
  return {
    env: {
      OPENAI_BASE_URL: `http://127.0.0.1:${server.address().port}/v1`,
      OPENAI_API_KEY: "stand-in",
    },
    /** Gives the counts since the last time. */
    take() {
      const counts = seen;
      seen = { calls: 0, characters: 0 };
      return counts;
    },
  };
}
