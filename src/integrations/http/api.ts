import { Hono } from "hono";
import * as z from "zod";
import { runRecordVersion } from "../../effect/run-record.js";
import { AceError } from "../../errors.js";
import { branchName, currentRef, resolveCommit } from "../../git/refs.js";
import { git } from "../../git/repository.js";
import { redactMessage } from "../../learn/redact-run.js";
import { opsIn } from "../../playbook/ops.js";
import { writePlaybook } from "../../playbook/parse.js";
import { bySection } from "../../render/render.js";
import { GivenNotes } from "../../store/given-notes.js";
import { openStore, type Store, type StoreOptions } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { asObject, parseIfJson } from "../../text/json.js";
import { type Given, givenNow } from "../../trajectory/given.js";
import type { Invocation } from "../../workflows/context.js";
import { add, vote } from "../../workflows/edit.js";
import { find } from "../../workflows/find.js";
import { learnOrThrow } from "../../workflows/learn/learn.js";
import { opsLearned } from "../../workflows/learn/report.js";
import { logOf } from "../../workflows/logs.js";
import { readPlaybook } from "../../workflows/read.js";
import { recordsVersion } from "../../workflows/records.js";
import { prune } from "../../workflows/refine/prune.js";
import { playbookForAgent } from "../../workflows/render.js";
import { report } from "../../workflows/report.js";
import { applyDecisions, decisionsFrom, openReview } from "../../workflows/review/review.js";
import { show } from "../../workflows/story.js";
import { bodyAs, bytesOf, queryAs } from "./exchange.js";
import type { WriteLog } from "./write-log.js";

export type ApiOptions = StoreOptions & Invocation & { redactCommand?: string };

const text = z.string().optional();
const names = z.union([z.string(), z.array(z.string())]).optional();
const count = z.coerce.number().int().positive().optional();
const dryRun = z.stringbool().optional();

const FILTERS = {
  query: text,
  section: names,
  tag: names,
  path: names,
  minConfidence: z.coerce.number().min(0).max(1).optional(),
  minHelpful: z.coerce.number().int().min(0).optional(),
};
const ITEMS = z.strictObject({ ...FILTERS, flag: text, limit: count });
const CONTEXT = z.strictObject({
  ...FILTERS,
  budget: count,
  rev: text,
  base: text,
  cite: z.stringbool().optional(),
  counters: z.stringbool().optional(),
  holdout: z.coerce.number().min(0).max(1).optional(),
  key: text,
});
const WRITE = z.strictObject({ dryRun });
const FEEDBACK = z.strictObject({ id: z.string(), helpful: z.boolean() });
const INSIGHT = z.strictObject({
  text: z.string(),
  section: text,
  tags: z.array(z.string()).optional(),
});
const PRUNE = z.strictObject({ margin: count, budget: count });
const LEARN = z.strictObject({
  name: text,
  format: text,
  feedback: text,
  outcome: z.enum(["success", "failure"]).optional(),
  key: text,
  dryRun,
});
const REVIEW = z.strictObject({
  accept: z.array(z.string()).optional(),
  reject: z.array(z.string()).optional(),
  reason: text,
});

/** The routes under /api/context. Each write is a commit on the current branch. */
export function apiRoutes(options: ApiOptions, { writes, note }: WriteLog): Hono {
  const startedAt = new Date().toISOString();
  const store = (): Promise<Store> => openStore(options);
  const api = new Hono();
  api.get("/playbook", async ({ json }) => {
    const { location, playbook } = await readPlaybook(options);
    const [{ name, path }, { bullets }] = [location, playbook];
    return json({ name, path, sections: [...bySection(bullets).keys()], bullets });
  });
  api.get("/playbook/items", async ({ req, json }) =>
    json(await find(options, queryAs(ITEMS, req))),
  );
  api.get("/playbook/items/:id", async ({ req, json }) => {
    const { bullet, ...story } = await show(options, req.param("id"));
    return json({ ...bullet, ...story }, bullet ? 200 : 410);
  });
  api.get("/playbook/context", async ({ req, json }) => {
    const { key, ...query } = queryAs(CONTEXT, req);
    // Here a key names the run, so it is of use without a holdout too.
    const wanted = query.holdout === undefined ? query : { ...query, key };
    const rendering = await playbookForAgent(options, wanted);
    if (key) notesOf(await store()).add(sessionOf(key), givenNow(rendering));
    return json(rendering);
  });
  api.get("/session", async ({ json }) =>
    json({ startedAt, ...(await presentState(options)), writes }),
  );
  api.get("/learning/report", async ({ json }) => json(await report(options)));
  api.get("/review", async ({ json }) => json((await openReview(await store(), {})).items));

  api.post("/playbook/feedback", async ({ req, json }) => {
    const body = { ...(await bodyAs(FEEDBACK, req)), ...queryAs(WRITE, req) };
    const result = await vote(await store(), body.id, body.helpful ? "helpful" : "harmful", body);
    note("playbook/feedback", result.ops, body);
    return json(result);
  });
  api.post("/playbook/insights", async ({ req, json }) => {
    const body = { ...(await bodyAs(INSIGHT, req)), ...queryAs(WRITE, req) };
    const { redactCommand: command, cwd } = options;
    const opened = await store();
    const patterns = opened.config.redact ?? [];
    const lesson = command ? await redactMessage(body.text, { patterns, command, cwd }) : body.text;
    const result = await add(opened, lesson, body);
    note("playbook/insights", result.ops, body);
    return json(result);
  });
  api.post("/playbook/prune", async ({ req, json }) => {
    const body = { ...(await bodyAs(PRUNE, req)), ...queryAs(WRITE, req) };
    const result = await prune(await store(), body);
    note("playbook/prune", opsIn(result.steps), body);
    return json(result);
  });
  api.post("/learn", async ({ req, json }) => {
    const [body, query] = [await bytesOf(req), queryAs(LEARN, req)];
    if (
      /^\s*\{/.test(body.toString("utf8", 0, 99)) &&
      "dryRun" in asObject(parseIfJson(body.toString()))
    )
      throw new AceError("usage", "The body is the log itself. Put dryRun in the query.");
    const opened = await store();
    const given = query.key ? givenUnder(query.key, opened) : undefined;
    const logs = [{ ...logOf(body, query.name ?? "http"), given }];
    const result = await learnOrThrow(opened, logs, { ...options, ...query });
    note("learn", opsLearned(result), query);
    return json(result, result.trajectories.some(({ status }) => status === "failed") ? 502 : 200);
  });
  api.post("/review", async ({ req, json }) => {
    const { reason: why, ...choices } = await bodyAs(REVIEW, req);
    const [opened, write] = [await store(), queryAs(WRITE, req)];
    const review = await openReview(opened, write);
    const decisions = decisionsFrom(review, { ...choices, why });
    const result = await applyDecisions(opened, review, decisions, write);
    note("review", result.ops, write);
    return json(result);
  });
  return api;
}

function notesOf({ repo, name }: Store): GivenNotes {
  return new GivenNotes(repo, name);
}

/** A client's key must not be taken for the id of a coding agent's session. */
function sessionOf(key: string): string {
  return shortHash("http", key);
}

function givenUnder(key: string, store: Store): Given {
  const given = notesOf(store).ofSession(sessionOf(key));
  if (given) return given;
  throw new AceError(
    "not-found",
    "No render with this key is on note. Give the key that the run gave to GET playbook/context, or none.",
  );
}

/** `version` changes with anything that a reader of the other routes could see. */
async function presentState(options: StoreOptions): Promise<object> {
  const store = await openStore(options);
  const { repo } = store;
  const [ref, head, branches, { playbook }] = await Promise.all([
    currentRef(repo),
    resolveCommit(repo, "HEAD"),
    git(repo, ["for-each-ref", "refs/heads/ace", "refs/remotes/*/ace/**"]),
    readPlaybook(options),
  ]);
  const seen = [ref, String(head), branches, writePlaybook(playbook), recordsVersion(store)];
  const bullets = playbook.bullets.length;
  return {
    playbook: store.path,
    branch: branchName(ref),
    head,
    bullets,
    version: shortHash(...seen, runRecordVersion(store)),
  };
}
