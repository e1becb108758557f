import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { APPLES, BRIDGES, teaching } from "../support/runs.js";
import { team } from "../support/team.js";
import { expectExact, idsIn, inside, OWN, TEXT } from "./support.js";

const LEARN = "ace/learn/default";
const REFUSES_MAIN = `#!/bin/sh
[ "$1" != refs/heads/main ] || { echo "main is protected" >&2; exit 1; }
`;

/** A protected main with a block, two clones that have ace, and one that has only git. */
async function protectedTeam(change = (text) => text) {
  const { remote, member } = await team(TEXT);
  const first = member("first");
  first.write("AGENTS.md", OWN);
  await first.ok(["render", "--into", "AGENTS.md"]);
  first.commit({ "AGENTS.md": change(first.read("AGENTS.md")) }, "Add the block");
  first.git("push", "-q");
  remote.write("hooks/update", REFUSES_MAIN);
  chmodSync(remote.path("hooks/update"), 0o755);
  const [second, plain] = [member("second"), member("plain")];
  for (const box of [first, second]) await box.ok(["init"]);

  /** As a forge merges: with no driver, and past the protection. */
  async function merge(branch, { squash = false, deletes = true } = {}) {
    plain.git("fetch", "-q");
    plain.git("merge", squash ? "--squash" : "--no-ff", "--no-edit", `origin/${branch}`);
    if (squash) plain.git("commit", "-qm", "Lessons");
    remote.git("fetch", "-q", plain.dir, "main:main");
    if (deletes) remote.git("branch", "-D", branch);
    for (const box of [first, second]) {
      box.git("pull", "-q", "--ff-only");
      await box.ok(["sync"]);
    }
  }
  return { first, second, plain, merge };
}

function commitOnRequest(box, change) {
  box.git("fetch", "-q");
  box.git("switch", "-qC", "request", `origin/${LEARN}`);
  change();
  box.git("push", "-q", "origin", `request:${LEARN}`);
  box.git("switch", "-q", "main");
}

describe.concurrent("with a protected main", () => {
  test.each([[false], [true]])(
    "learn, edit, revert and refine each bring the block along (squash: %s)",
    async (squash) => {
      const { first, second, plain, merge } = await protectedTeam();
      const steps = [
        [first, LEARN, ["learn"], (text) => expect(text).toContain(APPLES)],
        [
          second,
          LEARN,
          ["edit", "a-1", "--text", "Use just."],
          (text) => expect(text).toContain("just"),
        ],
        [first, LEARN, ["revert", "a-2"], (text) => expect(text).not.toContain("deploy")],
        [first, LEARN, ["add", "Use just!"], (text) => expect(text.match(/just/g)).toHaveLength(2)],
        [
          second,
          "ace/refine/default",
          ["refine"],
          (text) => expect(text.match(/just/g)).toHaveLength(1),
        ],
      ];
      for (const [box, branch, args, expectIn] of steps) {
        await box.ok([...args, "--pr"], teaching(APPLES));
        expect(box.head()).toBe(plain.head());
        await merge(branch, { squash });
        expectIn(inside(plain));
        await expectExact(box);
        for (const each of [first, second])
          expect(each.read("AGENTS.md")).toBe(plain.read("AGENTS.md"));
      }
      expect(first.git("branch", "--list", "ace/*")).toBe("");
    },
  );

  test("a request follows changes to the file on main, and a reviewer's deletion", async () => {
    const { first, second, plain, merge } = await protectedTeam();
    await first.ok(["learn", "--pr"], teaching(APPLES));
    await second.ok(["learn", "--pr"], teaching(BRIDGES));
    commitOnRequest(plain, () => plain.deleteLine(APPLES));
    plain.git("switch", "-qc", "docs");
    plain.commit({ "AGENTS.md": `${plain.read("AGENTS.md")}More of ours.\n` });
    plain.git("push", "-q", "origin", "docs");
    plain.git("switch", "-q", "main");
    await merge("docs");
    await first.ok(["sync", "--pr"]);
    await merge(LEARN);
    expect(plain.read("AGENTS.md")).toMatch(/bridges.*More of ours/s);
    expect(plain.read("AGENTS.md")).not.toContain(APPLES);
    await expectExact(first);
  });

  test("`sync --pr` mends the block after a reviewer has reworded the playbook alone", async () => {
    const { first, plain, merge } = await protectedTeam();
    await first.ok(["learn", "--pr"], teaching(APPLES));
    commitOnRequest(plain, () =>
      plain.commit({ "playbooks/default.md": plain.read().replace("twice", "thrice") }),
    );
    await first.ok(["sync", "--pr"]);
    await merge(LEARN);
    expect(inside(plain)).toContain("apples thrice");
  });

  test("words that a reviewer types into the block stop a replay until they are merged", async () => {
    const { first, plain, merge } = await protectedTeam();
    await first.ok(["learn", "--pr"], teaching(APPLES));
    commitOnRequest(plain, () =>
      plain.commit({ "AGENTS.md": plain.read("AGENTS.md").replace("twice", "thrice") }),
    );
    expect((await first.ace(["sync", "--pr"])).stderr).toContain(
      "changes AGENTS.md, so ace leaves",
    );
    await merge(LEARN, { squash: true, deletes: false });
    await first.ok(["learn", "--pr"], teaching(BRIDGES));
    await merge(LEARN);
    expect(plain.read("AGENTS.md")).toMatch(/thrice.*ace:begin.*twice/s);
  });

  test("an old block that was rendered again on the request holds nothing up", async () => {
    const { first, second, merge } = await protectedTeam((text) =>
      text.replace(/<!-- This.*\n/, ""),
    );
    await first.ok(["learn", "--pr"], teaching(APPLES));
    first.git("switch", "-q", LEARN);
    await first.ok(["render", "--into", "AGENTS.md"]);
    first.git("commit", "-qam", "Refresh the block");
    first.git("push", "-q", "origin", LEARN);
    first.git("switch", "-q", "main");
    await second.ok(["learn", "--pr"], teaching(BRIDGES));
    await merge(LEARN, { squash: true });
    expect(idsIn(first)).toHaveLength(5);
    await expectExact(first);
  });
});
