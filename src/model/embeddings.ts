import { asObject, asObjects } from "../text/json.js";
import { ServerFault } from "./faults.js";
import type { Usage } from "./model.js";
import type { Server } from "./server.js";

const MOST_AT_ONCE = 64;

/**
 * Gives each text's place and its vector, of length 1, as they arrive. Servers differ in how many
 * texts they take at once and in how they say so, so any refused request is halved.
 */
export async function* embed(
  server: Server,
  model: string,
  texts: readonly string[],
  usage: Usage,
): AsyncGenerator<[number, Float32Array]> {
  for (let [at, atOnce] = [0, MOST_AT_ONCE]; at < texts.length; ) {
    const some = texts.slice(at, at + atOnce);
    try {
      for (const vector of await embedAtOnce(server, model, some, usage)) yield [at++, vector];
    } catch (error) {
      const isRefused =
        error instanceof ServerFault && ["request", "context"].includes(error.fault.kind);
      if (!isRefused || some.length === 1) throw error;
      atOnce = Math.ceil(some.length / 2);
    }
  }
}

function embedAtOnce(
  server: Server,
  model: string,
  texts: readonly string[],
  usage: Usage,
): Promise<Float32Array[]> {
  // The default is base64, which a server that only sends floats would not say it ignored.
  return server.post("/embeddings", { model, input: texts, encoding_format: "float" }, (reply) => {
    usage.calls++;
    usage.inputTokens += Number(asObject(reply.usage).prompt_tokens) || 0;
    const data = asObjects(reply.data).sort((a, b) => Number(a.index) - Number(b.index));
    const vectors = data.flatMap(({ embedding }) =>
      Array.isArray(embedding) ? [Float32Array.from(embedding)] : [],
    );
    if (vectors.length !== texts.length)
      throw server.fault({
        kind: "garbled",
        says: `sent ${vectors.length} embeddings for ${texts.length} texts.`,
      });
    return vectors.map((vector) => {
      const length = Math.hypot(...vector) || 1;
      return vector.map((value) => value / length);
    });
  });
}
