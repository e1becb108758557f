import { describe, expect, test } from "vitest";
import { playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

describe.concurrent("ace diff", () => {
  test("goes by bullet, marks changed words, and sums votes apart", async () => {
    const box = await Sandbox.withPlaybook(playbookOf("[a-1] Use the blue door.", "[a-2] Old."));
    for (const _ of [1, 2]) await box.ok(["vote", "a-1", "helpful"]);
    box.write(PLAYBOOK, box.read().replace("blue", "red").replace("[a-2] Old.", "[a-3] New."));
    expect(await box.ok(["diff", "HEAD~2"])).toMatch(
      /\[-blue-\]\{\+red\+\}.*\+ \[a-3\].*- \[a-2\].*Votes\n.*helpful \+2/s,
    );
    expect(await box.json(["diff", "HEAD~2..HEAD"])).toEqual([
      { op: "vote", id: "a-1", helpful: 2, harmful: 0 },
    ]);
    expect(await box.ok(["diff", "--format", "markdown"])).toContain(
      "| Update | `a-1` | Use the <del>blue</del><ins>red</ins> door. |",
    );
    expect(await box.at(".", { FORCE_COLOR: "1" }).ok(["diff"])).toContain("\x1b[32m{+red+}");
    expect((await box.ace(["diff", "nowhere"])).stderr).toContain("nowhere names no commit");
  });
});

describe.concurrent("ace check", () => {
  const check = async (text, ...args) => {
    const box = Sandbox.empty();
    box.write("p.md", text);
    return { ...(await box.ace(["check", "-p", "p.md", ...args])), text: box.read("p.md") };
  };

  test("names each fault with its file and line, and never prints the secret", async () => {
    const key = `sk-${"a1B2".repeat(8)}`;
    const { status, stdout } = await check(
      `[a-1] One\n[a-1] Two\n[a-2] helpful=x :: Bad\n[a-3] Use ${key}\n<<<<<<< ours\n=======\n>>>>>>> theirs\n`,
    );
    expect([
      status,
      stdout
        .match(/^p.md:\d+: error/gm)
        .map((line) => line[5])
        .join(""),
    ]).toEqual([1, "2345"]);
    expect(stdout).not.toContain(key);
  });

  test.each([
    ["Connect with `mongosh -u app -p Tr0ub4dor`.", "a secret"],
    ["Test with the SSN 219-09-9999.", "personal data"],
  ])("finds the value in: %s", async (text, kind) => {
    const { status, stdout } = await check(`[a-1] ${text}\n`);
    expect(status).toBe(1);
    expect(stdout).toContain(`this looks like ${kind}`);
  });

  test("size is a warning, unless a budget was set", async () => {
    const big = playbookOf(
      ...Array.from({ length: 1500 }, (_, at) => `[a-${at}] Some advice about one thing.`),
    );
    expect(await check(big)).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("warning: it renders to"),
    });
    expect((await check(big, "--budget", "100")).status).toBe(1);
  });

  test("--fix mends what is safe, gives list items ids, and keeps all else", async () => {
    const before =
      "\ufeff## Tool use\n\n[a-1] One\n\n[a-1] One\n\n[a-1] Two\n\n[a-2] helpful=1 harmful=0 Three\n\n- Use *rg*\n  - not grep\n1. Step\n\n```\n- an example\n```\n".replaceAll(
        "\n",
        "\r\n",
      );
    const { status, text } = await check(before, "--fix");
    const after =
      "\ufeff## Tool use\n\n[a-1] One\n\n[a-N] Two\n\n[a-2] helpful=1 harmful=0 :: Three\n\n[tool-N] helpful=0 harmful=0 :: Use *rg*\n  - not grep\n\n[tool-N] helpful=0 harmful=0 :: Step\n\n```\n- an example\n```\n";
    expect([status, text.replace(/\d{8}/g, "N")]).toEqual([0, after.replaceAll("\n", "\r\n")]);
    expect([
      (await check(text, "--fix")).text,
      (await check(before, "--fix", "--dry-run")).text,
    ]).toEqual([text, before]);
  });
});
