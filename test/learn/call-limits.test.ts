import { describe, expect, test } from "vitest";
import { lesson, modelServer, reflection } from "../support/model-server.js";
import { playbookOf, teaching } from "../support/runs.js";
import { jsonLines, Sandbox } from "../support/sandbox.js";

const runs = (count, from = 0, padding = "") =>
  Array.from({ length: count }, (_, at) =>
    teaching(`Always count item${from + at} twice.`, `Task ${from + at}${padding}`),
  );
const teach = ({ user }) => {
  const [advice] = /Always count \w+ twice\./.exec(user.split("# Log")[1]);
  return reflection([lesson(advice, advice)]);
};
const queued = async (box) => (await box.json(["hook", "status"])).queued;

async function given(logs, script = { reflection: teach }, playbook?) {
  const server = await modelServer(script);
  const box = (await Sandbox.withPlaybook(playbook)).at(".", server.env);
  box.write("runs.jsonl", jsonLines(logs));
  return { server, box };
}

describe.concurrent("learn's limits", () => {
  test("--max-calls leaves room for the Curator, commits, and says once that it stopped", async () => {
    const { server, box } = await given(runs(14));
    const printed = await box.ok(["learn", "runs.jsonl", "--max-calls", "10"]);
    expect(server.of("reflection")).toHaveLength(8);
    // Alike lessons share a call if they arrive together.
    expect([1, 2]).toContain(server.of("curation").length);
    expect(await box.texts()).toHaveLength(8);
    expect(printed.match(/^.*(?:Stopped|failed).*$/gm)).toEqual([
      "Stopped at --max-calls, with 6 trajectories left in the queue. `ace learn --queued` goes on from there.",
    ]);
    await box.ok(["learn", "runs.jsonl"]);
    expect(server.of("reflection")).toHaveLength(14);
    expect(await queued(box)).toBe(0);
  });

  test("a job that needs exactly the limit is not stopped", async () => {
    const { box } = await given(runs(10), { reflection: reflection() });
    expect((await box.json(["learn", "runs.jsonl", "--max-calls", "10"])).stopped).toBe(null);
  });

  test("even one call makes progress, and --queued has one limit for all that waits", async () => {
    const { server, box } = await given(runs(3));
    await box.ok(["learn", "runs.jsonl", "--max-calls", "1", "--rounds", "2"]);
    expect(await box.texts()).toHaveLength(1);
    await box.ok(["learn", "--max-calls", "1"], runs(3, 3));
    const report = await box.json(["learn", "--queued", "--max-calls", "1"]);
    expect(report).toMatchObject({ stopped: "max-calls", waiting: 3 });
    expect(server.requests).toHaveLength(3);
    await box.ok(["learn", "--queued"]);
    expect(await box.texts()).toHaveLength(6);
  });

  test("--max-tokens counts the calls under way", async () => {
    const { server, box } = await given(runs(20), { reflection: reflection() });
    const report = await box.json(["learn", "runs.jsonl", "--max-tokens", "300"]);
    expect(report).toMatchObject({ stopped: "max-tokens", waiting: 17 });
    expect(server.requests).toHaveLength(3);
    expect(await queued(box)).toBe(17);
  });

  test("the limit covers --refine", async () => {
    const playbook = playbookOf("[a-1] Run the slow tests nightly.", "[a-2] Run slow tests.");
    const { server, box } = await given(runs(1), { reflection: reflection() }, playbook);
    const args = ["learn", "runs.jsonl", "--max-calls", "1", "--refine", "always"];
    expect((await box.json(args)).stopped).toBe("max-calls");
    expect(server.requests).toHaveLength(1);
  });
});

describe.concurrent("before a large job", () => {
  const said = async (box, args, input?) =>
    /^Sending.*/m.exec((await box.ace(["learn", ...args], input)).stderr)?.[0];

  test("learn says what it will send, leaving out what is known", async () => {
    const { server, box } = await given(runs(40), { reflection: reflection() });
    expect(await said(box, ["runs.jsonl", "--sample", "4"])).toBe(undefined);
    expect(await said(box, ["runs.jsonl"])).toMatch(
      `Sending 36 trajectories to stand-in at 127.0.0.1:${server.port}: an estimated 45 calls and`,
    );
    expect(await said(box, ["runs.jsonl"])).toBe(undefined);
    expect(await said(box, [], runs(40, 40))).toBe(undefined);
    expect(await said(box, ["runs.jsonl", "--model", "none"])).toBe(undefined);
  });

  test("a long input is judged by its start and its size", async () => {
    const { box } = await given(runs(200, 0, " of many words".repeat(1500)));
    const line = await said(box, ["runs.jsonl", "--dry-run", "--max-calls", "1"]);
    expect(line).toMatch(/^Sending about (190|200|210) trajectories.*It stops at --max-calls 1\.$/);
  });
});
