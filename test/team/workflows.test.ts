import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { teaching } from "../support/runs.js";
import { ACE, jsonLines, PROJECT, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const textOf = (name) => readFileSync(join(PROJECT, "docs", "workflows", name), "utf8");
const commandsIn = (name) => textOf(name).match(/(?<=run: )git ace .*/g);

/** Runs a step with a stand-in for one program, which prints its arguments. */
function runStep(box, script, program, env) {
  return box.at(".", env).start("sh", ["-ec", `${program}() { echo ${program} "$@"; }\n${script}`])
    .done;
}

test("the check installs ace without a variable, which a fork's request is not given", async () => {
  const box = Sandbox.empty();
  const text = textOf("ace-check.yml");
  expect(text.slice(0, text.indexOf("- if:"))).not.toMatch(/\b(vars|secrets)\.[A-Z]/);
  const [install] = text.match(/(?<=run: )npm install .*/);
  const { stdout } = await runStep(box, install, "npm", { ACE_SOURCE: "git+file:///ace" });
  expect(stdout).toContain("git+file:///ace");
  expect(await runStep(box, install, "npm", { ACE_SOURCE: "" })).toMatchObject({
    stdout: "",
    stderr: expect.stringContaining("Set it at the top"),
  });
});

test("the night's pushes use the team's token, or else its last step starts the check", async () => {
  const text = textOf("ace-nightly.yml");
  for (const checkout of text.split("actions/checkout").slice(1))
    expect(checkout.split("- uses")[0]).toContain("secrets.ACE_GH_TOKEN");
  expect(textOf("ace-check.yml")).toMatch(/^ {2}workflow_dispatch:/m);

  const [, script] = /run: \|\n(.*?)\n +env:/s.exec(text);
  const box = (await team()).member("job");
  expect(await runStep(box, script, "gh", {})).toMatchObject({ status: 0, stdout: "" });
  for (const name of ["default", "web"])
    await box.ok(
      ["learn", "-p", name, "--review", "--push"],
      teaching("Always oil the hinge first."),
    );
  expect((await runStep(box, script, "gh", {})).stdout.trim().split("\n")).toEqual([
    "gh workflow run ace-check.yml --ref ace/learn/default",
    "gh workflow run ace-check.yml --ref ace/learn/web",
  ]);
});

test("the commands of the two workflows open one pull request from all shards, and check it", async () => {
  const { member, requests } = await team();
  const [[learn, propose], [check, diff]] = ["ace-nightly.yml", "ace-check.yml"].map(commandsIn);
  const job = async (box, line, env = {}) => {
    const script = line.replace("git ace", `"${process.execPath}" "${ACE}"`);
    expect(await box.at(".", env).start("sh", ["-c", script]).done).toMatchObject({ status: 0 });
    return box;
  };
  const [one, two] = [member("one"), member("two")];
  one.write(
    "../logs/day.jsonl",
    jsonLines([1, 2, 3, 4, 5, 6].map((at) => teaching(`Always oil hinge ${at} first.`))),
  );
  await Promise.all(
    [one, two].map((box, at) =>
      job(box, learn, { RUNNER_TEMP: box.path(".."), SHARD: `${at + 1}/2` }),
    ),
  );
  await job(member("last"), propose);
  expect(requests()).toMatchObject([{ body: expect.stringContaining("6 added") }]);
  const request = await job(member("request", "--branch", "ace/learn/default"), check);
  await job(request, diff, { BASE: "origin/main", GITHUB_STEP_SUMMARY: "../summary.md" });
  expect(request.read("../summary.md")).toContain("6 added");
});
