import { expect, test } from "vitest";
import { chatModel } from "../../src/model/chat.js";
import { classify, ServerFault } from "../../src/model/faults.js";
import { noUsage } from "../../src/model/model.js";

/** A model whose server is a function from a request to its refusal, if any. Nothing is sent. */
function modelThat(refuse, { host = "llm.test", name = "small", ...options } = {}) {
  const [sent, warnings] = [[], []];
  const post = async (_, body) => {
    sent.push(body);
    const message = refuse(JSON.parse(JSON.stringify(body)));
    if (message) throw new ServerFault(host, classify(400, { error: { message } }));
    return "Done.";
  };
  const warn = (message) => warnings.push(message);
  const model = chatModel({ host, post }, name, noUsage(), { ...options, warn });
  const ask = (tokens = 10) =>
    model.complete({ name: "reply", schema: {}, system: "", user: "x".repeat(tokens) });
  return { ask, warnings, sentAs: (field) => sent.map((body) => body[field]) };
}

const WORDINGS = [
  (reply) => `you requested ${reply} output tokens and your prompt contains more input tokens`,
  (reply) => `you requested many tokens (some in the messages, ${reply} in the completion)`,
  (reply) => `'max_tokens' or 'max_completion_tokens' is too large: ${reply}`,
];
const contextOf =
  (size, wording = WORDINGS[0]) =>
  ({ messages, max_tokens = 0 }) =>
    messages[1].content.length + max_tokens > size &&
    `This model's maximum context length is ${size} tokens. However, ${wording(max_tokens)}.`;

test.each(WORDINGS)(
  "a reply limit that fills the context is dropped for good (%#)",
  async (says) => {
    const { ask, sentAs } = modelThat(contextOf(8192, says));
    await ask();
    await ask();
    expect(sentAs("max_tokens")).toEqual([8192, undefined, undefined]);
  },
);

test("a limit that only a long prompt has no room for is kept for the others", async () => {
  const { ask, sentAs } = modelThat(contextOf(16_384));
  await ask(10_000);
  await ask();
  expect(sentAs("max_tokens")).toEqual([8192, undefined, 8192]);
});

test("a prompt that is too long by itself says what to lower", async () => {
  const { ask, sentAs } = modelThat(contextOf(8192));
  await expect(ask(9000)).rejects.toThrow("trajectoryChars");
  expect(sentAs("max_tokens")).toHaveLength(2);
});

const OPENAI = { host: "api.openai.com", name: "gpt-6-example", temperature: 0 };
const unsupported = (body, ...fields) => {
  const field = fields.find((each) => each in body);
  return field && `Unsupported value: '${field}' does not support ${body[field]} with this model.`;
};

test("a model that always reasons is not asked again to stop", async () => {
  const { ask, sentAs, warnings } = modelThat(
    (body) => unsupported(body, "reasoning_effort"),
    OPENAI,
  );
  await ask();
  await ask();
  expect(sentAs("reasoning_effort")).toEqual(["none", undefined, undefined]);
  expect(sentAs("temperature")).toEqual([0, 0, 0]);
  expect(warnings).toEqual([]);
});

test("if it takes no temperature either, that is left out with a warning", async () => {
  const { ask, sentAs, warnings } = modelThat(
    (body) => unsupported(body, "reasoning_effort", "temperature"),
    OPENAI,
  );
  await ask();
  expect(sentAs("response_format").at(-1).type).toBe("json_schema");
  expect(warnings).toEqual([expect.stringContaining("--temperature has no effect")]);
});

test("a temperature that is out of range is an error", async () => {
  const { ask } = modelThat(({ temperature }) => temperature > 1 && "temperature: range: 0..1", {
    temperature: 2,
  });
  await expect(ask()).rejects.toThrow("range: 0..1");
});
