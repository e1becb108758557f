import { renameSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { drained, fire, installed } from "../support/hooks.js";
import { filesOf } from "../support/newcomer.js";
import { PNPM_RUN, playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";
import { team } from "../support/team.js";

const START = playbookOf("[a-1] helpful=0 harmful=0 :: Count apples twice.");
const nextOf = async (box, ...flags) => (await box.json(["status", ...flags])).next?.command;

/** Types the command that status names, which must be this one. */
async function follow(box, command) {
  expect(await nextOf(box)).toBe(command);
  await box.ok(command.split(" ").slice(1));
  expect(await nextOf(box)).not.toBe(command);
}

test("with no repository or no playbook, it points to setup", async () => {
  expect(await nextOf(Sandbox.empty())).toBe("ace setup");
  expect(await nextOf(Sandbox.repo(), "-p", "api")).toBe("ace setup -p api");
});

test("it counts what is hidden, and what is stale", async () => {
  const box = await Sandbox.withPlaybook(
    playbookOf(
      "[a-1] helpful=0 harmful=0 :: Start with `src/app.js`.",
      "[a-2] helpful=0 harmful=9 :: Count pears once.",
      "[a-3] helpful=0 harmful=0 held :: Count plums thrice.",
    ),
  );
  box.git("rm", "-q", "src/app.js");
  box.git("commit", "-qm", "Drop it");
  const said = await box.ok(["status"]);
  expect(said).toContain("playbooks/default.md: 3 bullets");
  expect(said).toMatch(/Hidden: +1 held for review, 1 voted down/);
  expect(said).toMatch(/Stale: +1 bullet/);
});

test("it covers every playbook, even one that is only on a review branch", async () => {
  const box = await Sandbox.withPlaybook(START);
  await box.ok(["learn", "--review", "-p", "backend"], PNPM_RUN);
  const { playbooks, next } = await box.json(["status"]);
  expect(playbooks.map(({ name, review }) => [name, review.lessons])).toEqual([
    ["default", 0],
    ["backend", 1],
  ]);
  expect(next.command).toBe("ace review -p backend");
  expect((await box.json(["status", "-p", "default"])).playbooks).toHaveLength(1);
  expect((await box.ace(["status", "-p", "defualt"])).stderr).toContain("Did you mean");
});

test.each([
  [PLAYBOOK, `${START}<<<<<<< ours\n`, "conflict"],
  [PLAYBOOK, Buffer.from([0, 1, 2, 0xff, 0]), PLAYBOOK],
  ["ace.config.json", "{ broken", "ace.config.json"],
  ["AGENTS.md", "<!-- ace:begin default -->\n", "AGENTS.md cannot be read"],
])("a broken %s is reported, beside the rest (%#)", async (path, content, message) => {
  const box = await Sandbox.withPlaybook(START);
  await box.ok(["init", "-p", "backend"]);
  box.commit({ [path]: content });
  const said = await box.ok(["status"]);
  expect(said).toContain(message);
  expect(said).toContain("playbooks/backend.md");
  expect(said).toContain("Next: `ace check`");
});

test("each command that it names mends what it found", async () => {
  const box = (await team(START)).member("ann");
  await follow(box, "ace init");
  await box.ok(["render", "--into", "AGENTS.md"]);
  box.write(PLAYBOOK, START.replace("twice", "thrice"));
  await follow(box, "ace check --fix");
  const files = `${PLAYBOOK} AGENTS.md`;
  expect(await nextOf(box)).toBe(`git add ${files} && git commit ${files}`);
  box.git("add", "-A");
  box.git("commit", "-qm", "Reword");
  expect(await nextOf(box)).toBeUndefined();
});

test("a pushed review branch needs --pr, and status neither writes nor asks the remote", async () => {
  const { remote, member } = await team(START);
  const box = member("ann");
  await box.ok(["init"]);
  await box.ok(["learn", "--pr"], PNPM_RUN);
  // Enough history to be worth a cache.
  for (let at = 0; at < 21; at++) box.commit({ [PLAYBOOK]: `${START}\nNote ${at}.\n` });
  box.git("push", "-q");
  rmSync(box.path(".git/ace/cache"), { recursive: true, force: true });
  renameSync(remote.dir, `${remote.dir}.gone`);
  const before = filesOf(box);
  const { stdout, stderr } = await box.ace(["status"]);
  expect(stdout).toContain("ace/learn/default is behind main");
  expect(stderr).toBe("");
  expect(filesOf(box)).toEqual(before);
  renameSync(`${remote.dir}.gone`, remote.dir);
  await follow(box, "ace sync --pr");
});

test("lessons that could not be pushed are named", async () => {
  const { remote, member } = await team(START);
  const box = member("ann");
  await box.ok(["init"]);
  remote.git("config", "receive.hideRefs", "refs/heads/main");
  expect((await box.ace(["learn", "--push"], PNPM_RUN)).status).toBe(1);
  remote.git("config", "--unset", "receive.hideRefs");
  await follow(box, "ace sync --push");
});

test("it tells hooks that have run from those that have not", async () => {
  const { box } = await installed("claude");
  expect(await box.ok(["status"])).toContain("have not run yet");
  await fire(box, "claude", "SessionStart");
  expect(await box.ok(["status"])).toContain("last ran in a session");
  await fire(box, "claude", "SessionEnd");
  await drained(box);
  expect(await box.ok(["status"])).toContain("last learned at");
});
