import { readdirSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { completion, http, lesson, modelServer, reflection } from "../support/model-server.js";
import { assistant, teaching } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const RUN = { task: "Ship the parcel for kim@example.com", steps: [assistant("It is too heavy.")] };
const GOOD = reflection([lesson("Weigh a parcel before shipping.", "It is too heavy")]);
const NOW = { "retry-after-ms": "1" };
const error = (status, message, more = {}) => http(status, { error: { message, ...more } }, NOW);

// With no bullet near its lesson, the Curator would not be asked.
const NEAR = "[a-1] Label each parcel.\n";

function boxFor(server, playbook = "# Playbook\n") {
  const box = Sandbox.repo().at(".", server.env);
  box.commit({ [PLAYBOOK]: playbook });
  return box;
}
const queued = (box) =>
  readdirSync(box.path(".git/ace/queue")).map((file) => box.read(`.git/ace/queue/${file}`));

describe.concurrent("a model that fails", () => {
  test("a server that is down changes nothing, and --queued finishes the job", async () => {
    const down = await modelServer({});
    await down.stop();
    const box = boxFor(down).at(".", { ACE_MODEL: undefined });
    const head = box.head();
    const { status, stderr } = await box.ace(["learn", "--model", "first"], RUN);
    expect([status, box.head(), box.git("status", "--porcelain")]).toEqual([1, head, ""]);
    expect(stderr).toMatch(/cannot be reached.*ace learn --queued/s);
    expect(queued(box)).toEqual([expect.stringContaining("parcel for [email]")]);

    const elsewhere = await box.at(".", { OPENAI_BASE_URL: undefined }).ace(["learn", "--queued"]);
    expect([elsewhere.status, elsewhere.stderr]).toEqual([
      1,
      expect.stringContaining("meant for your own server"),
    ]);

    const up = await modelServer({ reflection: GOOD });
    await box.at(".", { OPENAI_BASE_URL: up.env.OPENAI_BASE_URL }).ok(["learn", "--queued"]);
    expect(up.requests[0].body.model).toBe("first");
    expect([await box.texts(), queued(box)]).toEqual([[GOOD.lessons[0].text], []]);
  });

  test.each([
    ["a wrong key", error(401, "Incorrect API key"), 1, "Check OPENAI_API_KEY"],
    [
      "an empty quota",
      error(429, "No credit", { type: "insufficient_quota" }),
      1,
      "quota is used up",
    ],
    ["a rate limit that lasts", error(429, "Slow down"), 4, "limiting the rate"],
    ["a long Retry-After", http(429, {}, { "retry-after": "3600" }), 1, "limiting the rate"],
    ["a 500", error(500, "Oops"), 4, "failed (500: Oops)"],
    ["an error inside a 200", error(200, "No credit", { code: 402 }), 1, "No credit"],
    [
      "a context that is too long",
      error(400, "This exceeds the context length"),
      1,
      "trajectoryChars",
    ],
    ["a cut-off reply", http(200, completion(GOOD, { finish_reason: "length" })), 1, "cut off"],
    ["JSON that stops short", JSON.stringify(GOOD).slice(0, -12), 2, "cut off"],
    [
      "a refusal",
      http(200, completion("", { message: { refusal: "I cannot." } })),
      1,
      "refused: I cannot.",
    ],
    ["only prose", "I have no idea.", 2, "not JSON"],
    ["a redirect", http(307, "", { location: "/elsewhere" }), 1, "307"],
    ["a dropped connection", (response) => response.destroy(), 4, "dropped the connection"],
    ["a body that stalls", (response) => response.writeHead(200).write("{"), 2, "no answer in 2 s"],
  ])("%s ends in an error that names it, with the input kept", async (_, reply, calls, cause) => {
    const server = await modelServer({ reflection: () => reply });
    const box = boxFor(server);
    const { status, stderr } = await box.ace(["learn", "--timeout", "2"], RUN);
    expect([status, server.requests.length, box.read(), queued(box).length]).toEqual([
      1,
      calls,
      "# Playbook\n",
      1,
    ]);
    expect(stderr).toContain(cause);
  });

  test.each([
    ["a rate limit", error(429, "Slow down")],
    ["a blank reply", ""],
    ["prose", "Let me think."],
  ])("%s, once, is tried again", async (_, first) => {
    const box = boxFor(
      await modelServer({
        reflection: (_, { length }) =>
          length === 1 ? first : `<think>{}</think>${JSON.stringify(GOOD)} Bye {`,
      }),
    );
    await box.ok(["learn"], RUN);
    expect(await box.texts()).toHaveLength(1);
  });

  test("a server that never answers is given up on, and all the input is kept", async () => {
    const server = await modelServer({ reflection: () => () => undefined });
    const box = boxFor(server);
    const runs = Array.from({ length: 60 }, (_, at) => ({ task: `Ship parcel ${at}` }));
    const { status, stderr } = await box.ace(["learn", "--timeout", "1"], runs);
    expect([status, queued(box).length]).toEqual([1, runs.length]);
    expect(stderr).toContain("no answer in 1 s");
    expect(server.requests.length).toBeLessThan(runs.length);
  });

  test("a deadline past Node's own works, for replies and for errors", async () => {
    const box = boxFor(
      await modelServer({
        reflection: (_, { length }) => (length === 1 ? error(429, "Slow down") : GOOD),
      }),
    );
    await box.ok(["learn", "--timeout", "900"], RUN);
    expect(await box.texts()).toHaveLength(1);
  });

  test("steps down to what the server accepts, and stays there", async () => {
    const picky = ({ body }) => {
      if (body.max_tokens) return error(400, "Unsupported parameter: max_tokens");
      return body.response_format ? error(400, "response_format is not available") : GOOD;
    };
    const server = await modelServer({ reflection: picky });
    await boxFor(server, NEAR).ok(["learn"], RUN);
    expect(server.requests.map(({ body }) => body.response_format?.type)).toEqual([
      "json_schema",
      "json_schema",
      "json_object",
      undefined,
      undefined,
    ]);
    expect(server.requests[0].body).not.toHaveProperty("temperature");
  });

  test("one trajectory's failure does not stop the others, and a failed Curator applies nothing", async () => {
    const reply = ({ user }) => (user.includes("poison") ? error(404, "No") : GOOD);
    const box = boxFor(await modelServer({ reflection: reply }));
    expect((await box.ace(["learn"], [{ task: "poison" }, { task: "poison" }, RUN])).status).toBe(
      1,
    );
    expect([(await box.texts()).length, queued(box).length]).toEqual([1, 1]);
    const other = boxFor(
      await modelServer({ reflection: GOOD, curation: () => error(404, "No") }),
      NEAR,
    );
    expect([
      (await other.ace(["learn"], RUN)).status,
      await other.texts(),
      queued(other).length,
    ]).toEqual([1, ["Label each parcel."], 1]);
  });

  test("a command that fails or hangs is reported", async () => {
    const box = Sandbox.repo();
    expect(
      (await box.ace(["learn", "--model-command", "echo broke >&2; exit 3"], RUN)).stderr,
    ).toContain("exited with 3: broke");
    expect(
      (await box.ace(["learn", "--model-command", "sleep 60", "--timeout", "1"], RUN)).stderr,
    ).toContain("no answer in 1 s");
  });
});

describe.concurrent("choosing a model", () => {
  test("a key alone chooses no model, and one line says so", async () => {
    const server = await modelServer({ reflection: GOOD });
    const box = boxFor(server).at(".", { ACE_MODEL: undefined, OPENAI_API_KEY: "test-key" });
    const notice = /^.*OPENAI_API_KEY is set.*--model.*$/gm;
    expect((await box.ace(["learn", "--model", "none"], RUN)).stderr).not.toMatch(notice);
    expect((await box.ace(["learn"], RUN)).stderr.match(notice)).toHaveLength(1);
    expect((await box.ace(["refine"])).stderr.match(notice)).toHaveLength(1);
    expect(server.requests).toEqual([]);
    await box.ok(["learn", "--model", "gpt-6-luna"], RUN);
    expect(server.requests[0]).toMatchObject({
      body: { model: "gpt-6-luna" },
      headers: { authorization: "Bearer test-key" },
    });
  });

  test("a config alone sends nothing anywhere, and cannot name a host", async () => {
    const box = Sandbox.repo();
    box.write("ace.config.json", '{"model": "big"}');
    const { status, stderr } = await box.ace(["learn"], teaching("Always weigh parcels first."));
    expect([status, stderr]).toEqual([0, expect.stringMatching(/It is not used.*by rules/s)]);
    box.write("ace.config.json", '{"baseUrl": "http://127.0.0.1:1"}');
    expect((await box.ace(["learn"], RUN)).stderr).toMatch(/ace.config.json: .*"baseUrl"/);
  });
});
