import { chmodSync, rmSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { countTokens } from "../../src/text/tokens.js";
import { curation, http, lesson, modelServer, reflection } from "../support/model-server.js";
import { teaching } from "../support/runs.js";
import { jsonLines, PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const SEED = "[a-1] Read the whole ticket first.\n";
const own = (at) => `Always oil hinge ${at} before shipping.`;
const SHARED = "Always wear gloves in the paint shop.";
// 16 lessons that one run has, one that 12 have, and a vote from each of the 28.
const RUNS = Array.from({ length: 28 }, (_, at) => ({
  task: `Job ${at}`,
  used: ["a-1"],
  outcome: { success: true, feedback: at < 16 ? own(at) : SHARED },
}));

describe("a fleet on one remote", () => {
  test.each([
    ["main", []],
    ["ace/learn/default", ["--review"]],
  ])(
    "eight shards pushing to %s at once leave every lesson once, exact counters and one line",
    async (branch, args) => {
      const { remote, member, requests } = await team(SEED);
      const clones = Array.from({ length: 8 }, (_, at) => member(`clone-${at}`));
      const reports = await Promise.all(
        clones.map((clone, at) =>
          clone.json(["learn", "--shard", `${at + 1}/8`, "--push", ...args], RUNS),
        ),
      );
      expect(reports.flatMap(({ trajectories }) => trajectories)).toHaveLength(RUNS.length);
      const reader = member("reader", "--branch", branch);
      const counters = (await reader.json(["list"])).map(
        ({ text, helpful }) => `${helpful} ${text}`,
      );
      expect(counters.sort()).toEqual(
        [
          ...RUNS.slice(0, 16).map((_, at) => `0 ${own(at)}`),
          `11 ${SHARED}`,
          "28 Read the whole ticket first.",
        ].sort(),
      );
      expect([remote.git("rev-list", "--merges", branch), requests()]).toEqual(["", []]);
      for (const clone of clones) {
        expect(remote.git("rev-list", "main")).toContain(clone.head());
        expect(clone.git("status", "--short") + clone.git("for-each-ref", "refs/ace/outbox/")).toBe(
          "",
        );
      }
      const tip = remote.git("rev-parse", branch);
      expect(await clones[0].ok(["learn", "--push", ...args], RUNS)).toContain(
        "28 already learned",
      );
      expect(remote.git("rev-parse", branch)).toBe(tip);
    },
  );
});

describe.concurrent("--push", () => {
  test("never publishes or rewrites the user's own commits", async () => {
    const { remote, member } = await team(SEED);
    const box = member("one");
    box.commit({ "secret-plan.txt": "Not yet.\n" });
    await box.ok(["add", "A private note."]);
    const head = box.head();
    expect(await box.ok(["learn", "--push"], teaching(SHARED))).toMatch(
      /1 commit on origin\/main.*git pull/s,
    );
    expect(box.head()).toBe(head);
    expect(remote.git("log", "-p", "main")).toContain(SHARED);
    expect(remote.git("log", "-p", "main")).not.toMatch(/secret-plan|private note/);
  });

  test("a push that is refused loses nothing, and sync sends it later", async () => {
    const { remote, member } = await team(SEED);
    remote.write("hooks/pre-receive", "#!/bin/sh\necho protected >&2; exit 1\n");
    chmodSync(remote.path("hooks/pre-receive"), 0o755);
    const box = member("one", "--depth", "1");
    expect(await box.ace(["learn", "--push"], teaching(SHARED))).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/protected.*ace sync --push/s),
    });
    rmSync(remote.path("hooks/pre-receive"));
    await member("two").ok(["learn", "--push"], teaching(own(1)));
    expect(await box.ok(["sync", "--push"])).toContain("Pushed 1 commit to origin/main");
    expect([await box.texts(), box.head()]).toEqual([
      expect.arrayContaining([SHARED, own(1)]),
      remote.git("rev-parse", "main"),
    ]);
  });

  test("a stuck lock is no race, and what was since learned and rejected here is not sent later", async () => {
    const { remote, member } = await team(SEED);
    const [box, tip] = [member("one"), remote.git("rev-parse", "main")];
    remote.write("refs/heads/main.lock", "");
    expect((await box.ace(["learn", "--push"], teaching(SHARED))).stderr).toContain("main.lock");
    rmSync(remote.path("refs/heads/main.lock"));
    await box.ok(["learn"], teaching(SHARED));
    await box.ok(["revert", box.idOf(SHARED)]);
    await box.ok(["sync", "--push"]);
    expect([remote.git("rev-parse", "main"), box.git("for-each-ref", "refs/ace/outbox/")]).toEqual([
      tip,
      "",
    ]);
  });

  test("two machines that add to one bullet both keep their detail", async () => {
    const { remote, member } = await team(SEED);
    const [one, two] = [member("one"), member("two")];
    const detail = async (box, words, meanwhile?) => {
      const text = `Read the whole ticket first, ${words}.`;
      const server = await modelServer({
        reflection: async () => (await meanwhile?.()) ?? reflection([lesson(text, words)]),
        curation: curation({ op: "update", id: "a-1", text }),
      });
      await box.at(".", server.env).ok(["learn", "--push"], { task: words });
    };
    await detail(one, "and its comments", () => detail(two, "with the attachments"));
    expect(remote.git("show", `main:${PLAYBOOK}`)).toMatch(/attachments.*comments/s);
  });

  test("a dry run, a missing remote and a bad shard change nothing and call no model", async () => {
    const { remote, member } = await team(SEED);
    const [box, tip] = [member("one"), remote.git("rev-parse", "main")];
    expect(await box.ok(["learn", "--push", "--dry-run"], teaching(SHARED))).toContain(
      "1 bullet added",
    );
    expect([remote.git("rev-parse", "main"), box.head()]).toEqual([tip, tip]);
    const server = await modelServer({});
    expect(
      (await (await Sandbox.withPlaybook()).at(".", server.env).ace(["learn", "--push"], RUNS))
        .stderr,
    ).toContain("no remote");
    for (const shard of ["0/8", "9/8", "half"])
      expect((await box.ace(["learn", "--shard", shard], RUNS)).status).toBe(2);
    expect(server.requests).toEqual([]);
  });
});

describe.concurrent("cost", () => {
  test("a share does not depend on the order of the input", async () => {
    const box = Sandbox.empty();
    const share = async (runs) =>
      (await box.ok(["parse", "--shard", "2/3"], runs)).trim().split("\n").sort();
    expect(await share(RUNS.toReversed())).toEqual(await share(RUNS));
  });

  test("a server that takes two calls at once slows ace down, and every run is learned", async () => {
    let [active, refused] = [0, 0];
    const server = await modelServer({
      async reflection() {
        if (active >= 2 && ++refused) return http(429, {}, { "retry-after-ms": "30" });
        active++;
        await new Promise((resolve) => setTimeout(resolve, 100));
        active--;
        return reflection();
      },
    });
    const box = (await Sandbox.withPlaybook()).at(".", server.env);
    const runs = Array.from({ length: 48 }, (_, at) => ({ task: `Job ${at}` }));
    expect(await box.ok(["learn"], runs)).toContain("48 taught nothing new");
    expect(refused).toBeLessThan(runs.length);
  });

  test("a server that refuses every call is given up on, and the input is queued", async () => {
    const server = await modelServer({
      reflection: () => http(429, {}, { "retry-after-ms": "20" }),
    });
    const box = (await Sandbox.withPlaybook()).at(".", server.env);
    const runs = Array.from({ length: 100 }, (_, at) => ({ task: `Job ${at}` }));
    expect((await box.ace(["learn"], runs)).stderr).toContain("100 trajectories are in the queue");
    expect(server.requests.length).toBeLessThan(60);
  });

  test("an estimate has the most calls and about the tokens of the real run, and makes none", async () => {
    const server = await modelServer({
      reflection: ({ user }) => reflection([lesson(own(/\d+/.exec(user)[0]), "Always")]),
    });
    const box = (await Sandbox.withPlaybook(SEED)).at(".", server.env);
    box.write("../runs.jsonl", jsonLines(RUNS.slice(0, 10)));
    const estimate = () => box.json(["learn", "../runs.jsonl", "--dry-run", "--estimate"]);
    const { calls, inputTokens } = await estimate();
    expect(server.requests).toEqual([]);
    await box.ok(["learn", "../runs.jsonl"]);
    // The ten lessons are alike, so they share one of the three Curator calls that it allows for.
    expect(calls).toBe(13);
    expect(server.requests).toHaveLength(11);
    expect(
      inputTokens / countTokens(server.requests.map(({ prompt }) => prompt).join()),
    ).toBeCloseTo(1.05, 0);
    expect(await estimate()).toMatchObject({ calls: 0, known: 10 });
  });
});

describe.concurrent("the branch that --push fast-forwards", () => {
  test("stays where it is when an edit in hand would hide a teammate's change", async () => {
    const { member } = await team(SEED);
    const [mine, theirs] = [member("mine"), member("theirs")];
    await theirs.ok(["revert", "a-1"]);
    theirs.git("push", "-q");
    const [head, edited] = [mine.head(), SEED.replace("whole", "entire")];
    mine.write(PLAYBOOK, edited);
    const { status, stderr } = await mine.ace(["learn", "--push"], teaching(SHARED));
    expect([status, mine.head(), mine.read()]).toEqual([0, head, edited]);
    expect(stderr).toContain("Your branch was not moved");
  });

  test("takes a teammate's code, and runs no hook that could wait for ace's lock", async () => {
    const { member } = await team(SEED);
    const [mine, theirs] = [member("mine"), member("theirs")];
    theirs.commit({ "src/app.js": "two\n" });
    theirs.git("push", "-q");
    mine.write(".git/hooks/post-merge", "#!/bin/sh\n: > ../ran\n");
    chmodSync(mine.path(".git/hooks/post-merge"), 0o755);
    await mine.ok(["learn", "--push"], teaching(SHARED));
    expect([mine.read("src/app.js"), mine.has("../ran")]).toEqual(["two\n", false]);
  });

  test("is not pushed for a queued lesson that was meant for no branch", async () => {
    const { member, remote } = await team(SEED);
    const [mine, before] = [member("mine"), remote.head()];
    mine.git("checkout", "-q", "--detach");
    expect((await mine.ace(["learn", "--push"], teaching(SHARED))).status).toBe(1);
    mine.git("checkout", "-q", "main");
    await mine.ok(["learn", "--queued"]);
    expect([remote.head(), mine.read()]).toEqual([before, expect.stringContaining(SHARED)]);
  });
});
