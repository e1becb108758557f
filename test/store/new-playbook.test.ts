import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, teaching } from "../support/runs.js";
import { jsonLines, PROJECT, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const SUGGESTION = "Did you mean -p backend? To make a new one, run `ace init -p bakend`.";

async function withBackend() {
  const box = Sandbox.repo();
  await box.ok(["init", "-p", "backend"]);
  return box;
}

describe("a misspelt name", () => {
  test("is refused on every way of writing, and nothing is made", async () => {
    const box = (await team()).member("one");
    await box.ok(["init", "-p", "backend"]);
    box.git("push", "-q");
    box.write("../run.jsonl", jsonLines(teaching(APPLES)));
    const refs = box.git("for-each-ref");
    for (const args of [
      ["add", APPLES],
      ["add", APPLES, "--dry-run"],
      ["import", "README.md"],
      ["learn", "../run.jsonl"],
      ["learn", "../run.jsonl", "--review"],
      ["learn", "../run.jsonl", "--pr"],
      ["learn", "../run.jsonl", "--push"],
      ["hook", "install", "claude"],
      ["log"],
      ["list"],
      ["render"],
      ["review"],
    ]) {
      const { status, stderr } = await box.ace([...args, "-p", "bakend"]);
      expect([args, status, stderr]).toEqual([args, 1, expect.stringContaining(SUGGESTION)]);
    }
    expect([box.git("for-each-ref"), box.git("status", "--porcelain")]).toEqual([refs, ""]);
    expect(await box.ok(["learn", "--queued"])).toContain("The queue is empty");
  });

  test("is refused by the library", async () => {
    const box = await withBackend();
    const script = `const { openPlaybook } = await import(${JSON.stringify(`${PROJECT}dist/index.js`)});
      const playbook = await openPlaybook({ playbook: "bakend" });
      await playbook.add("Be brief.").catch(({ code, data }) => console.log(code, data.meant[0]));`;
    const { stdout } = await box.start(process.execPath, ["--input-type=module", "-e", script])
      .done;
    expect(stdout).toBe("no-playbook backend\n");
  });

  test("is told from a playbook that is only on a review branch, and from a path", async () => {
    const box = Sandbox.repo();
    await box.ok(["learn", "-p", "backend", "--review"], teaching(APPLES));
    for (const name of ["bakend", "backend.md", "playbook/backend.md"])
      expect((await box.ace(["add", "-p", name, BRIDGES])).stderr).toContain("mean -p backend?");
  });

  test("keeps a piped log for the playbook that was meant", async () => {
    const box = await withBackend();
    const { status, stderr } = await box.ace(["learn", "-p", "bakend"], teaching(APPLES));
    expect([status, stderr]).toEqual([1, expect.stringContaining("keeps the 1 trajectory")]);
    expect((await box.ace(["learn", "--queued"])).stderr).toContain(SUGGESTION);
    await box.ok(["learn", "--queued", "-p", "backend"]);
    expect(await box.texts("-p", "backend")).toEqual([APPLES]);
    expect(await box.ok(["learn", "--queued"])).toContain("The queue is empty");
  });

  test("is a name like any other once `init` has made it", async () => {
    const box = await withBackend();
    await box.ace(["learn", "-p", "bakend"], teaching(APPLES));
    expect(await box.ace(["init", "-p", "bakend"])).toMatchObject({
      stdout: expect.stringContaining("| ace learn -p bakend"),
      stderr: "",
    });
    await box.ok(["learn", "--queued", "-p", "backend"]);
    expect(await box.texts("-p", "bakend")).toEqual([APPLES]);
    box.git("checkout", "-q", "-b", "older", "HEAD~2");
    await box.ok(["add", "-p", "bakend", BRIDGES]);
  });
});

describe("a new playbook", () => {
  test("that is the first is made with no warning", async () => {
    const added = await Sandbox.repo().ace(["add", "-p", "backend", APPLES]);
    expect(added).toMatchObject({ status: 0, stderr: "" });
  });

  test.each([
    [["-p", "backend2"], "playbooks/backend2.md"],
    [[], "playbooks/default.md"],
    [["--review"], "playbooks/default.md"],
  ])("beside others is made, and named once: learn %j", async (args, path) => {
    const box = await withBackend();
    const { status, stderr } = await box.ace(["learn", ...args], teaching(APPLES));
    expect([status, stderr.match(/This makes a new playbook.*/g)]).toEqual([
      0,
      [expect.stringContaining(`${path}. To write to one that the repository has (backend)`)],
    ]);
    box.commit({ "src/app.js": "two\n" });
    expect((await box.ace(["learn", ...args], teaching(BRIDGES))).stderr).not.toContain("new play");
  });
});
