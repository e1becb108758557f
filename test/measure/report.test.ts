import { readdirSync, statSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { quiz, quizBox, rule, WITH_AGENT } from "../support/quiz.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

describe.concurrent("report", () => {
  test("sums up history, and its page keeps text as text and loads nothing", async () => {
    const box = await Sandbox.withPlaybook();
    const hostile = '<img src=x onerror="alert(1)"> and `<script>`';
    box.commit({
      [PLAYBOOK]: `[a-1] helpful=4 harmful=1 :: ${hostile}\n\n[a-2] helpful=0 harmful=1 :: Guess.\n\n[a-3] Shout.\n`,
    });
    box.git("config", "user.name", 'Pat "Q" & \u202eCo');
    await box.ok(["revert", "a-3", "-m", "</p>Rude"]);
    expect(await box.ok(["report", "--html", "../r.html"])).toMatch(
      /2 bullets.*Most helpful\n {2}\[a-1\].*Most harmful\n {2}\[a-2\].*Rejections\n {2}\[a-3\].*Rude/s,
    );
    expect((await box.json(["report"])).growth.map(({ bullets }) => bullets)).toEqual([3, 2]);
    const page = box.read("../r.html");
    expect(page).toContain("<code>&#60;script&#62;</code>");
    expect(page).toContain("by Pat &#34;Q&#34; &#38; Co");
    expect(page).not.toMatch(/<img|<script|<\/p>Rude|https?:|NaN|undefined/);
  });

  test("a score has its date and commit, and says when the playbook has changed", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["forest"]), "val.jsonl": quiz(["forest"], 5) });
    box.commit({ [PLAYBOOK]: `[a-1] ${rule("forest")}\n` });
    expect(await box.ok(["report"])).toContain("Not measured yet. `ace eval TASKS");
    await box.ok(["train", "../t.jsonl", ...WITH_AGENT, "--val", "../val.jsonl"]);
    const trained = box.head();
    await box.ok(["vote", "a-1", "helpful"]);
    expect((await box.json(["report"])).scores).toContainEqual(
      expect.objectContaining({ tasks: "val.jsonl", commit: trained, hasChanged: false }),
    );
    box.write(PLAYBOOK, "[a-1] Keep silence.\n");
    await box.ok(["eval", "../val.jsonl", ...WITH_AGENT]);
    const text = await box.ok(["report", "--html", "../r.html"]);
    const stale = `Measured on [\\d-]{10} at ${trained.slice(0, 7)}. The playbook has changed since`;
    expect(text).toMatch(/val.jsonl: 0% .*\n.*with uncommitted edits.\n/);
    expect(text).toMatch(new RegExp(`Held out .*100%.*\\n +${stale}`));
    expect(box.read("../r.html")).toMatch(new RegExp(`100% → 100%</dd><dd class="quiet">${stale}`));
  });

  test("a record from an earlier release is dated by its commit", async () => {
    const box = await quizBox({ "t.jsonl": quiz(["forest"]), "val.jsonl": quiz(["forest"], 5) });
    box.commit({ [PLAYBOOK]: `[a-1] ${rule("forest")}\n` });
    await box.ok(["train", "../t.jsonl", ...WITH_AGENT, "--val", "../val.jsonl"]);
    const file = `.git/ace/${readdirSync(box.path(".git/ace")).find((name) => name.startsWith("runs-"))}`;
    const older = JSON.parse(box.read(file), (key, value) =>
      ["date", "rendered", "ended", "head"].includes(key) ? undefined : value,
    );
    box.write(file, JSON.stringify(older));
    expect((await box.json(["report"])).scores).toMatchObject([
      { tasks: "val.jsonl", date: older.at, commit: box.head(), hasChanged: false },
      { tasks: "t.jsonl", date: older.at, commit: null, hasChanged: null },
    ]);
  });

  test("the names of a playbook and of a file of tasks stay text, and a task runs nothing", async () => {
    const box = await Sandbox.withPlaybook();
    const [playbook, tasks] = ["<script>.md", "<script>.jsonl"];
    box.commit({ [playbook]: "[a-1] Guess.\n" });
    box.write(tasks, '{"id": "$(touch ran)", "question": "`touch ran`; touch ran", "answer": "1"}');
    const exam = ["--agent", "cat", "--score", "cat", "--baseline", "none"];
    await box.ok(["train", tasks, "-p", playbook, ...exam]);
    await box.ok(["report", "-p", playbook, "--html", "r.html"]);
    expect(box.read("r.html")).toMatch(/<h1>&#60;script&#62;.md.*<caption>&#60;script&#62;.jsonl/s);
    expect([box.read("r.html").includes("<script"), box.has("ran")]).toEqual([false, false]);
  });

  test("no link in a clone leads the page out of the work tree", async () => {
    const box = await Sandbox.withPlaybook();
    box.write("../outside/r.html", "Mine");
    symlinkSync("../outside/r.html", box.path("r.html"));
    symlinkSync("../outside", box.path("out"));
    for (const page of ["r.html", "out/r.html"])
      expect((await box.ace(["report", "--html", page])).stderr).toContain("leads out of the work");
    expect(box.read("../outside/r.html")).toBe("Mine");
  });

  test("a pipe gets the page, and stays a pipe", async () => {
    const box = await Sandbox.withPlaybook();
    await box.start("mkfifo", ["../pipe"]).done;
    const reader = box.start("cat", ["../pipe"]);
    await box.ok(["report", "--html", "../pipe"]);
    expect(statSync(box.path("../pipe")).isFIFO()).toBe(true);
    expect((await reader.done).stdout).toContain("Nothing has been committed yet");
  });

  test("an empty playbook has a report too", async () => {
    const box = await Sandbox.withPlaybook();
    expect(await box.ok(["report", "--html", "../r.html"])).toContain("0 bullets");
    expect(box.read("../r.html")).toContain("Nothing has been committed yet");
  });

  test("the demo's page says that its agent is scripted, and has the scores that the run printed", async () => {
    const box = Sandbox.empty();
    const printed = await box.ok(["demo", "--html", "demo.html"]);
    const [before, after] = [/at the start: ([\d.]+)%/, /Playbook: ([\d.]+)%/].map((line) =>
      Number(line.exec(printed)[1]),
    );
    expect(after).toBeGreaterThan(before);
    expect(box.read("demo.html")).toMatch(new RegExp(`is scripted.*${before}% → ${after}%`, "s"));
  });
});
