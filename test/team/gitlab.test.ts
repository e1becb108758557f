import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { teaching } from "../support/runs.js";
import { team } from "../support/team.js";

const LEARN = "ace/learn/default";
const [APPLES, BRIDGES] = ["apples", "bridges"].map((word) => `Always count ${word} twice.`);
const PAGE = "https://gitlab.test/team/app/-/merge_requests";

// As GitLab does, it acts on options only after a push has moved the branch, and never refuses one.
const POST_RECEIVE = `#!${process.execPath}
const fs = require("node:fs");
const [, tip] = fs.readFileSync(0, "utf8").split(" ");
const options = Object.keys(process.env).filter((name) => /^GIT_PUSH_OPTION_\\d/.test(name)).map((name) => process.env[name]);
const title = options.find((option) => option.startsWith("merge_request.title="));
if (title && fs.existsSync("disabled")) {
  console.log("=====\\n\\n  WARNINGS:\\n  Error encountered with push\\n  options '" + options.join("' '") + "': Merge requests are not\\n  enabled\\n\\n=====");
  process.exit();
}
if (title) fs.writeFileSync("request", title);
if (fs.existsSync("request")) {
  fs.mkdirSync("refs/merge-requests/7", { recursive: true });
  fs.writeFileSync("refs/merge-requests/7/head", tip + "\\n");
  console.log("View merge request for ${LEARN}:\\n  ${PAGE}/7");
} else console.log("To create a merge request for ${LEARN}, visit:\\n  ${PAGE}/new");
`;

async function gitlab() {
  const { remote, member } = await team(undefined, { gh: false });
  remote.git("config", "receive.advertisePushOptions", "true");
  remote.write("hooks/post-receive", POST_RECEIVE);
  chmodSync(remote.path("hooks/post-receive"), 0o755);
  const clone = (name) => {
    const box = member(name);
    box.git("config", `url.${remote.dir}.insteadOf`, "git@gitlab.test:team/app.git");
    box.git("remote", "set-url", "origin", "git@gitlab.test:team/app.git");
    return box;
  };
  return { remote, clone, tip: () => remote.git("rev-parse", LEARN) };
}

const pushes = (box, text) => box.ok(["learn", "--review", "--push"], teaching(text));
const syncs = async (box) => (await box.json(["sync", "--pr"]))[0].pullRequest;

describe.concurrent("GitLab", () => {
  test.each(["the same", "another"])(
    "sync --pr after --push opens the request, from %s clone",
    async (which) => {
      const { remote, clone, tip } = await gitlab();
      const author = clone("author");
      await pushes(author, APPLES);
      expect(remote.has("request")).toBe(false);
      const content = () => remote.git("log", "--format=%T %P %an %ad %B", `main..${LEARN}`);
      const before = content();
      const box = which === "another" ? clone("job") : author;
      expect(await syncs(box)).toMatchObject({ status: "opened", url: `${PAGE}/7`, ops: [] });
      expect(remote.read("request")).toContain("1 added");
      expect(content()).toBe(before);
      expect(box.git("rev-parse", LEARN)).toBe(tip());

      const opened = tip();
      expect(await syncs(box)).toMatchObject({ status: "updated", url: `${PAGE}/7` });
      expect(tip()).toBe(opened);
      expect(await author.json(["sync"])).toMatchObject([{ pending: 1, rejected: [] }]);
    },
  );

  test("a request that --push has added to gets its new text, and two clones then leave it be", async () => {
    const { remote, clone, tip } = await gitlab();
    const [one, two] = [clone("one"), clone("two")];
    expect(await one.ok(["learn", "--pr"], teaching(APPLES))).toContain("Opened");
    await pushes(two, BRIDGES);
    expect(remote.read("request")).toContain("1 added");
    expect(await syncs(two)).toMatchObject({ status: "updated" });
    expect(remote.read("request")).toContain("2 added");
    await syncs(one);
    const settled = tip();
    await syncs(two);
    await syncs(one);
    expect(tip()).toBe(settled);
  });

  test("a reviewer's last commit keeps its author and its edit", async () => {
    const { remote, clone } = await gitlab();
    const [author, reviewer] = [clone("author"), clone("reviewer")];
    await pushes(author, APPLES);
    reviewer.git("fetch", "-q");
    reviewer.git("checkout", "-q", LEARN);
    reviewer.write("playbooks/default.md", reviewer.read().replace("twice", "thrice"));
    reviewer.git("commit", "-qam", "Reword", "--author", "Zoë <zoe@example.com>");
    reviewer.git("push", "-q");
    expect(await syncs(author)).toMatchObject({ status: "opened" });
    expect(remote.git("log", "-1", "--format=%an %s", LEARN)).toBe("Zoë Reword");
    expect(await author.json(["sync"])).toMatchObject([{ pending: 2, rejected: [] }]);
    expect(author.git("show", `${LEARN}:playbooks/default.md`)).toContain("thrice");
  });

  test("options that GitLab refuses are an error, and the next sync sends them again", async () => {
    const { remote, clone } = await gitlab();
    const box = clone("one");
    remote.write("disabled", "");
    const { status, stderr } = await box.ace(["learn", "--pr"], teaching(APPLES));
    expect(status).toBe(1);
    expect(stderr).toContain(`: Merge requests are not enabled. Open it at ${PAGE}/new?`);
    expect((await box.ace(["sync", "--pr"])).status).toBe(1);
  });
});
