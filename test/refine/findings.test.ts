import { expect, test } from "vitest";
import { describeRefinement } from "../../src/cli/views/refine.js";
import { pullRequestBody } from "../../src/render/pull-request.js";
import { snapshotAt } from "../../src/store/snapshot.js";
import { openStore } from "../../src/store/store.js";
import { planRefinement } from "../../src/workflows/refine/planning.js";
import { refine } from "../../src/workflows/refine/refine.js";
import { openReview } from "../../src/workflows/review/review.js";
import { resolveSettings } from "../../src/workflows/settings.js";
import { curation, modelServer } from "../support/model-server.js";
import { playbookOf } from "../support/runs.js";
import { PLAYBOOK, Sandbox } from "../support/sandbox.js";

const REFINE = "ace/refine/default";
const HARMS = "failed in 30 of 40 runs with it, 9 of 40 without";
const IGNORED = "failed in 12 of 20 runs that had it";
const FINDINGS = [
  { id: "a-1", action: "prune", reason: HARMS },
  { id: "a-2", action: "reword", reason: IGNORED },
  { id: "a-3", action: "prune", reason: HARMS },
  { id: "a-9", action: "prune", reason: HARMS },
];

async function project() {
  const box = Sandbox.repo();
  box.commit({
    [PLAYBOOK]: playbookOf(
      "[a-1] helpful=0 harmful=0 :: Guess the port.",
      "[a-2] helpful=0 harmful=0 :: Tests need `make db` and 2 workers.",
      "[a-3] helpful=0 harmful=0 pinned :: Be brief.",
    ),
  });
  return { box, store: await openStore({ cwd: box.dir, warn: expect.unreachable }) };
}

async function curatorSaying(text) {
  const { env } = await modelServer({ curation: curation({ op: "update", id: "a-2", text }) });
  return { flags: {}, env, findings: FINDINGS };
}

test("a prune carries its reason everywhere, and with no model a rewording is left to a person", async () => {
  const { box, store } = await project();
  const report = await refine(store, { flags: {}, env: {}, findings: FINDINGS });
  expect(report.steps).toMatchObject([{ ops: [{ op: "remove", id: "a-1" }], why: HARMS }]);
  expect(report.toReword).toMatchObject([{ id: "a-2", reason: IGNORED, problem: null }]);
  expect(describeRefinement(report).join("\n")).toMatch(new RegExp(`${HARMS}.*${IGNORED}`, "s"));
  expect(box.git("log", "-1", REFINE)).toContain(`Why: ${HARMS}`);
  expect((await openReview(store, {})).items).toMatchObject([{ deltas: [{ note: HARMS }] }]);
  const body = pullRequestBody(PLAYBOOK, report.steps[0].ops, box.trailers(REFINE));
  expect(body).toContain(`| ${HARMS} |`);
});

test("a Curator rewords an ignored bullet, once", async () => {
  const { store } = await project();
  const text = "Before the tests, run `make db`: they need it, and 2 workers.";
  const { steps } = await refine(store, await curatorSaying(text));
  expect(steps[1]).toMatchObject({ ops: [{ op: "update", id: "a-2", text }], why: IGNORED });
  expect((await refine(store, await curatorSaying(`Note! ${text}`))).steps).toEqual([]);
});

test.each([
  ["Tests need `make db` and workers.", "lose the bullet's detail"],
  ["Tests need `make db`, with sudo, and 2 workers.", "raises privilege"],
  ["Tests need `make db` and 2 workers from https://x.example.", "names an address"],
])("the rewording %j is refused", async (text, problem) => {
  const { toReword } = await refine((await project()).store, await curatorSaying(text));
  expect(toReword).toMatchObject([{ id: "a-2", problem: expect.stringContaining(problem) }]);
});

test("with no review to come, a person's bullet is left alone", async () => {
  const { store } = await project();
  const [snapshot, settings] = [await snapshotAt(store, "HEAD"), resolveSettings(store.config)];
  const options = { isUnreviewed: true, findings: FINDINGS };
  expect((await planRefinement(store, snapshot, null, settings, options)).steps).toEqual([]);
});
