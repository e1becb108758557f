import { symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { protectedTeam } from "../support/protected-team.js";
import { PNPM_RUN, playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const START = playbookOf("[a-1] helpful=0 harmful=0 :: Count apples twice.");

test("a listing of a review gives whole commands, which spare a protected branch", async () => {
  const box = (await protectedTeam(START)).member("ann");
  await box.ok(["learn", "--pr"], PNPM_RUN);
  const said = await box.ok(["review", "--pr", "--onto", "main", "-p", "default"]);
  const commands = said.match(/(?<=`)ace review [^`]*/g);
  expect(commands).toEqual(
    ["--accept all", "--accept ID", "--reject ID"].map(
      (choice) => `ace review ${choice} --onto main --pr -p default`,
    ),
  );
  await box.ok(commands[0].split(" ").slice(1));
  expect(box.git("rev-parse", "main")).toBe(box.git("rev-parse", "origin/main"));
});

describe("--paths, typed in a subfolder,", () => {
  async function monorepo() {
    const box = await Sandbox.withPlaybook(START);
    box.commit({ "packages/api/x.ts": "", "packages/web/y.ts": "", ".github/ci.yml": "" });
    return { box, api: box.at("packages/api") };
  }

  test("is stored from the root", async () => {
    const { box, api } = await monorepo();
    symlinkSync(box.dir, box.path("../link"));
    for (const [given, stored] of [
      [box.path("packages/api"), "packages/api"],
      [box.path("../link/packages/web/*.ts"), "packages/web/*.ts"],
      ["./x.ts,../web/", "packages/api/x.ts,packages/web/**"],
      [".", "packages/api/**"],
      ["./*.{ts,tsx}", "packages/api/*.{ts,tsx}"],
      ["../..", "**"],
      ["/packages/api,/packages/*/y.ts", "packages/api,packages/*/y.ts"],
      [".github/**,*.ts", ".github/**,*.ts"],
    ]) {
      const { stdout, stderr } = await api.ace(["edit", "a-1", "--paths", given, "--json"]);
      expect([JSON.parse(stdout).bullet.flags, stderr]).toEqual([[`paths=${stored}`], ""]);
    }
    const { bullet } = await api.json(["add", "Mock the database.", "--paths", "."]);
    expect(bullet.flags).toEqual(["paths=packages/api/**"]);
  });

  test("is refused outside the repository", async () => {
    const { box, api } = await monorepo();
    const before = box.read(PLAYBOOK);
    for (const given of [box.path("../other"), "../../../other/**"]) {
      const { stderr } = await api.ace(["add", "Mock the database.", "--paths", given]);
      expect(stderr).toContain("outside the repository");
    }
    expect(box.read(PLAYBOOK)).toBe(before);
  });

  test("warns of each glob that matches no file", async () => {
    const { api } = await monorepo();
    const { status, stderr } = await api.ace(["add", "Mock it.", "--paths", "x.ts,*.ts,*.sql"]);
    expect(status).toBe(0);
    expect(stderr.match(/(?<=matches the scope )\S+/g)).toEqual(["x.ts.", "*.sql."]);
  });
});

test("an id that another playbook has is answered with that playbook's name", async () => {
  const box = await Sandbox.withPlaybook(START);
  const { id } = (await box.json(["add", "Mock the database.", "-p", "backend"])).bullet;
  for (const args of [
    ["edit", id, "--pin"],
    ["vote", id, "helpful"],
    ["revert", id],
    ["show", id],
  ])
    expect((await box.ace(args)).stderr).toContain(
      "playbooks/backend.md has it. Give `-p backend`",
    );
  expect((await box.ace(["show", "a-1", "-p", "backend"])).stderr).toContain("`-p default`");
});
