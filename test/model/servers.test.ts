import { describe, expect, test } from "vitest";
import { http, lesson, modelServer, reflection } from "../support/model-server.js";
import { assistant, playbookOf } from "../support/runs.js";
import { Sandbox } from "../support/sandbox.js";

const runOf = (task) => ({ task, steps: [assistant("It is too heavy.")] });
const RUN = runOf("Ship the parcel");
const GOOD = reflection([lesson("Weigh a parcel before shipping.", "It is too heavy")]);
const gemini = (code, message, more = {}) => http(code, [{ error: { code, message, ...more } }]);
const anthropic = (message) =>
  http(400, { type: "error", error: { type: "invalid_request_error", message } });

async function setUp(script, playbook?) {
  const server = await modelServer(script);
  return { server, box: (await Sandbox.withPlaybook(playbook)).at(".", server.env) };
}

describe.concurrent("each server's own way to fail", () => {
  const daily = { violations: [{ quotaId: "GenerateRequestsPerDayPerProjectPerModel-FreeTier" }] };
  test.each([
    [/refused the key.*API key not valid/, gemini(400, "API key not valid.")],
    [/refused the key.*pass a valid API key/, gemini(400, "Please pass a valid API key")],
    [/refused the key.*Gone/, gemini(400, "Gone", { details: [{ reason: "API_KEY_INVALID" }] })],
    [/quota is used up.*Too many/, gemini(429, "Too many", { details: [daily] })],
    [/quota is used up.*too low/, anthropic("Your credit balance is too low to access the API.")],
    [/quota is used up.*limits/, anthropic("You have reached your specified API usage limits.")],
  ])("%s stops twenty runs after one request", async (cause, reply) => {
    const { server, box } = await setUp({ reflection: () => reply });
    const runs = Array.from({ length: 20 }, (_, at) => runOf(`Ship parcel ${at}`));
    const { status, stderr } = await box.ace(["learn", "--concurrency", "1"], runs);
    expect(stderr).toMatch(cause);
    expect(status).toBe(1);
    expect(server.requests.length).toBe(1);
  });

  test.each([
    ["a bare error", 404, { object: "error", message: "No such model" }],
    ["a string", 404, { error: "No such model" }],
    ["a detail", 404, { detail: "No such model" }],
    ["a list of details", 422, { detail: [{ msg: "No such model" }] }],
    ["plain text", 404, "No such model"],
    ["an array inside a 200", 200, [{ error: { code: 404, message: "No such model" } }]],
    [
      "a provider's body inside a gateway's",
      404,
      { error: { message: "Failed", metadata: { raw: '{"error":{"message":"No such model"}}' } } },
    ],
  ])("the cause is shown from %s", async (_, status, body) => {
    const { box } = await setUp({ reflection: () => http(status, body) });
    expect((await box.ace(["learn"], RUN)).stderr).toMatch(/\(4\d\d: No such model\)/);
  });

  test("a wait that is asked for in the body counts as Retry-After", async () => {
    const reply = gemini(429, "Slow down", { details: [{ retryDelay: "600s" }] });
    const { server, box } = await setUp({ reflection: () => reply });
    expect((await box.ace(["learn"], RUN)).stderr).toContain("limiting the rate");
    expect(server.requests.length).toBe(1);
  });

  test("a model that takes no temperature is asked without one, and the user is told once", async () => {
    const refusal = anthropic("`temperature` is deprecated for this model.");
    const { box } = await setUp({
      reflection: ({ body }) => ("temperature" in body ? refusal : GOOD),
    });
    const { stderr } = await box.ace(["learn", "--temperature", "0"], [RUN, runOf("Ship more")]);
    expect(stderr.match(/--temperature has no effect/g)).toHaveLength(1);
    expect(await box.texts()).toHaveLength(1);
  });

  test("a model command's failure is shown from its standard output too, redacted", async () => {
    const box = await Sandbox.withPlaybook();
    box.write("../client.sh", "echo Starting >&2; echo 'kim@example.com is logged out'; exit 1");
    const { stderr } = await box.ace(["learn", "--model-command", "sh ../client.sh"], RUN);
    expect(stderr).toContain("exited with 1: Starting [email] is logged out");
  });
});

describe.concurrent("embeddings", () => {
  const BULLETS = Array.from({ length: 70 }, (_, at) => `[a-${at}] :: Use port ${at}.`);
  const vectors = ({ input }) =>
    http(200, { data: input.map((_, index) => ({ index, embedding: [1, index] })) });
  const refine = async (most, refusal) => {
    const embeddings = ({ body }) => (body.input.length > most ? refusal : vectors(body));
    const { server, box } = await setUp(
      { embeddings, duplicates: { pairs: [] } },
      playbookOf(...BULLETS),
    );
    const args = ["refine", "--embedding-model", "small"];
    const result = await box.ace(args);
    return { ...result, sizes: server.of("embeddings").map(({ body }) => body.input.length) };
  };

  test.each([
    [32, http(413, { message: "batch size 64 > maximum allowed batch size 32" }), [64, 32, 32, 6]],
    [
      10,
      http(400, { error: { message: "batch size is invalid" } }),
      [64, 32, 16, ...Array(8).fill(8), 6],
    ],
  ])("go in smaller requests to a server that takes %i", async (most, refusal, expected) => {
    const { status, stderr, sizes } = await refine(most, refusal);
    expect(status, stderr).toBe(0);
    expect(sizes).toEqual(expected);
  });

  test("that are refused one by one end in the server's reason", async () => {
    const { stderr, sizes } = await refine(0, http(400, { error: "Not an embedding model" }));
    expect(stderr).toContain("Not an embedding model");
    expect(sizes).toEqual([64, 32, 16, 8, 4, 2, 1]);
  });
});
