import { mkdirSync, symlinkSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { needs } from "../support/programs.js";
import { PNPM_RUN, playbookOf } from "../support/runs.js";
import { ACE, jsonLines, Sandbox } from "../support/sandbox.js";

const START = playbookOf("[str-17] helpful=0 harmful=0 :: First.");

describe.concurrent("completion", () => {
  test.for([
    ["bash", "--norc"],
    ["zsh", "-f"],
  ])("works in %s", async ([shell, bare], context) => {
    needs(context, "script");
    needs(context, shell);
    const box = await Sandbox.withPlaybook(START);
    box.write("playbooks/backend.md", "");
    mkdirSync(box.path("../bin"));
    symlinkSync(ACE, box.path("../bin/ace"));
    const lines = {
      "ace lea": "learn",
      "ace learn --untr": "learn --untrusted-user",
      "ace learn --outcome f": "learn --outcome failure",
      "ace learn READ": "learn README.md",
      "ace render -p b": "render -p backend",
      "ace show s": "show str-17",
      "ace vote str-17 he": "vote str-17 helpful",
    };
    const env = { PATH: `${box.path("../bin")}:${box.env.PATH}`, TERM: "xterm" };
    // After the tab, each line is turned into one that prints what it has become.
    const typed = Object.keys(lines).map((line) => `${line}\t\x01echo g''ot \r`);
    const keys = [`eval "$(ace completion ${shell})"\r`, ...typed, "exit\r"];
    const { screen } = await box.at(".", env).onTerminal(
      `PS1="ready> " ${shell} ${bare} -i`,
      keys.map((each) => ["ready> ", each]),
    );
    expect(screen.match(/(?<=got ace ).*/g)).toEqual(Object.values(lines));
  });
});

test("a terminal gets colour, unless NO_COLOR is set", async (context) => {
  needs(context, "script");
  const box = (await Sandbox.withPlaybook(START)).at(".", { TERM: "xterm" });
  const screenOf = async (env) => (await box.at(".", env).converse(["list"], [])).screen;
  expect(await screenOf({})).toContain("\x1b[36m[str-17]");
  expect(await screenOf({ NO_COLOR: "1" })).toMatch(/^Strategies\s+\[str-17\] helpful=0[\s -~]*$/);
});

test("paths may have spaces and accents", async () => {
  const box = Sandbox.repo().clone("mon dépôt");
  const named = ["-p", "les leçons/à garder.md"];
  box.write("mes journaux/été 1.jsonl", jsonLines(PNPM_RUN));
  await box.ok(["learn", "mes journaux", ...named]);
  const learned = box.head();
  await box.ok(["add", "Count apples twice.", "--section", "Tool use", ...named]);
  box.git("revert", "--no-edit", learned);
  expect([await box.texts(...named), await box.texts("--rejected", ...named)]).toEqual([
    ["Count apples twice."],
    [expect.stringContaining("pnpm test")],
  ]);
});
