import { describe, expect, test } from "vitest";
import { inMemory } from "../../src/branches/target.js";
import { AceError } from "../../src/errors.js";
import { propose } from "../../src/learn/propose.js";
import { rolesFor } from "../../src/learn/roles.js";
import { PlaybookState } from "../../src/learn/state.js";
import { functionModel } from "../../src/model/function.js";
import { noUsage } from "../../src/model/model.js";
import { fingerprintText } from "../../src/playbook/fingerprinted.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { commitProposals } from "../../src/workflows/learn/commit.js";
import { factsOf } from "../../src/workflows/learn/read-state.js";
import { resolveSettings } from "../../src/workflows/settings.js";
import { lesson, reflection } from "../support/model-server.js";
import { APPLES, BRIDGES, bullet, playbookOf, ran, runOf, teaching } from "../support/runs.js";

const STORE = {
  name: "default",
  path: "default.md",
  rejectedPath: "default.rejected.md",
  config: {},
};
const CHECK = "[a-1] helpful=0 harmful=0 :: Run `make check` first.";
const VOTER = { task: "Vote", steps: [ran("make check")] };

/** A playbook with no repository behind it. `reply` plays both roles, and rules do without it. */
function setUp(reply?, rejected = "", local?) {
  const snapshot = {
    tip: null,
    exists: true,
    encoding: "utf-8",
    playbook: parsePlaybook(playbookOf(CHECK)),
    rejected: parsePlaybook(rejected),
    local,
    history: { tip: null, changes: [], unread: [] },
  };
  const [settings, target] = [resolveSettings({}), inMemory(STORE, snapshot)];
  const state = new PlaybookState(factsOf(snapshot), settings);
  const model = reply ? functionModel(reply, noUsage()) : null;
  const roles = rolesFor({ reflector: model, curator: model }, state, settings, expect.unreachable);
  const jobOf = async (log, at) => ({ run: await runOf(log), arrival: String(at) });
  return {
    model,
    state,
    target,
    proposed: async (...logs) => propose(await Promise.all(logs.map(jobOf)), roles),
    commit: (proposals, options?) => commitProposals(target, state, proposals, options),
    bullets: async () => (await target.read()).playbook.bullets,
  };
}

const quoting = ({ name, user }) =>
  name === "curation"
    ? { ops: [] }
    : reflection(
        [APPLES, BRIDGES].flatMap((text) => (user.includes(text) ? lesson(text, text) : [])),
      );

describe("propose", () => {
  test("reflects on each run, and curates the group in one call", async () => {
    const { proposed, model, bullets } = setUp(quoting);
    const [first, second] = await proposed(teaching(APPLES), teaching(BRIDGES));
    expect(first.intents[0].lesson.text).toBe(APPLES);
    expect(second.intents[0].lesson.text).toBe(BRIDGES);
    expect(model.usage.calls).toBe(3);
    expect(await bullets()).toHaveLength(1);
  });

  test("shows the Curator no rejection whose text must stay in this clone", async () => {
    const [open, withheld] = ["Always count pears twice.", "Always count marmots twice."];
    const rejected = `[b-1] helpful=0 harmful=0 :: ${open}\n[b-2] helpful=0 harmful=0 :: ${fingerprintText(withheld)}\n`;
    const local = new Map([[`b-2 ${fingerprintText(withheld)}`, bullet("b-2", withheld)]]);
    let prompts = "";
    const listening = (request) => {
      prompts += request.user;
      return quoting(request);
    };
    const { proposed, state } = setUp(listening, rejected, local);
    await proposed(teaching(APPLES));
    expect(state.rejections.nearCopyOf(withheld)?.id).toBe("b-2");
    expect(prompts).toContain(open);
    expect(prompts).not.toContain("marmots");
  });

  test("a reflection that fails is that run's failure alone", async () => {
    const { proposed } = setUp((request) => {
      if (request.name === "reflection" && request.user.includes(APPLES)) throw new Error("Down.");
      return quoting(request);
    });
    const [first, second] = await proposed(teaching(APPLES), teaching(BRIDGES));
    expect(first.error).toContain("Down.");
    expect(second.intents).toHaveLength(1);
  });

  test("a curation that fails is the failure only of the runs that had a lesson", async () => {
    const { proposed } = setUp((request) => {
      if (request.name === "curation") throw new Error("Down.");
      return quoting(request);
    });
    const [taught, idle] = await proposed(teaching(APPLES), { task: "Nothing" });
    expect(taught.error).toContain("Down.");
    expect(idle.intents).toEqual([]);
  });
});

describe("commitProposals", () => {
  test("carries one landing over to the next, so a lesson that recurs is a vote", async () => {
    const { proposed, commit, bullets } = setUp();
    await commit(await proposed(teaching(APPLES)));
    const { results } = await commit(await proposed(teaching(APPLES, "Other work")));
    expect(results[0].ops).toMatchObject([{ op: "vote", helpful: 1 }]);
    expect(await bullets()).toHaveLength(2);
  });

  test("counts a proposal once, and does not change it", async () => {
    const { proposed, commit, bullets } = setUp();
    const proposals = await proposed(VOTER);
    const before = structuredClone(proposals);
    expect((await commit(proposals)).results[0].status).toBe("learned");
    expect((await commit(proposals)).results[0].status).toBe("known");
    expect((await bullets())[0].helpful).toBe(1);
    expect(proposals).toEqual(before);
  });

  test("postpones what only votes, a lesson that turns out to be a vote included", async () => {
    const { proposed, commit, bullets } = setUp();
    const proposals = await proposed(VOTER, teaching(APPLES), teaching(APPLES, "Other work"));
    const { results, postponed } = await commit(proposals, { postponeVotes: true });
    expect(results.map(({ job }) => job.arrival)).toEqual(["1"]);
    expect(postponed).toEqual([proposals[0], proposals[2]]);
    await commit(postponed);
    expect((await bullets()).map(({ helpful }) => helpful)).toEqual([1, 1]);
  });

  test("refuses what a person rejected", async () => {
    const { proposed, commit } = setUp(undefined, `[b-1] helpful=0 harmful=0 :: ${APPLES}\n`);
    const [result] = (await commit(await proposed(teaching(APPLES)))).results;
    expect(result.status).toBe("nothing");
    expect(result.refused[0].reason).toContain("b-1");
  });

  test("a target that cannot be written fails only the proposals that would change it", async () => {
    const { proposed, state, target } = setUp();
    const land = () => Promise.reject(new AceError("repository-busy", "Busy."));
    const proposals = await proposed({ task: "Nothing" }, teaching(APPLES));
    const [idle, taught] = (await commitProposals({ ...target, land }, state, proposals)).results;
    expect(idle.status).toBe("nothing");
    expect(taught.status).toBe("failed");
    expect(taught.error).toBe("Busy.");
  });
});
