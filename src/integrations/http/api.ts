import * as z from "zod";
import { AceError } from "../../errors.js";
import { branchName, currentRef, resolveCommit } from "../../git/refs.js";
import { git } from "../../git/repository.js";
import type { Op } from "../../playbook/delta.js";
import { writePlaybook } from "../../playbook/parse.js";
import { bySection } from "../../render/render.js";
import { openStore, type StoreOptions } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { asObject, parseIfJson } from "../../text/json.js";
import { add, vote } from "../../workflows/edit.js";
import { find } from "../../workflows/find.js";
import type { LearnSettings } from "../../workflows/learn/job.js";
import { learnOrThrow, logOf } from "../../workflows/learn-given.js";
import { readPlaybook } from "../../workflows/read.js";
import { recordsVersion } from "../../workflows/records.js";
import { prune } from "../../workflows/refine/prune.js";
import { renderPrompt } from "../../workflows/render.js";
import { report } from "../../workflows/report.js";
import { applyDecisions, decisionsFrom, openReview } from "../../workflows/review/review.js";
import { show } from "../../workflows/story.js";
import { bodyAs, queryAs, Reply, type Routes } from "./exchange.js";

export interface ApiOptions extends StoreOptions {
  settings: LearnSettings;
  env: NodeJS.ProcessEnv;
}

const text = z.string().optional();
const names = z.union([z.string(), z.array(z.string())]).optional();
const count = z.coerce.number().int().positive().optional();
const dryRun = z.stringbool().optional();

const FILTERS = {
  query: text,
  section: names,
  tag: names,
  minConfidence: z.coerce.number().min(0).max(1).optional(),
  minHelpful: z.coerce.number().int().min(0).optional(),
};
const ITEMS = z.strictObject({ ...FILTERS, flag: text, limit: count });
const CONTEXT = z.strictObject({
  ...FILTERS,
  budget: count,
  rev: text,
  base: text,
  counters: z.stringbool().optional(),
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
  dryRun,
});
const REVIEW = z.strictObject({
  accept: z.array(z.string()).optional(),
  reject: z.array(z.string()).optional(),
  reason: text,
});

const MOST_WRITES_KEPT = 50;

/** The routes under /api/context. Each write is a commit on the current branch. */
export function apiRoutes(options: ApiOptions): Routes {
  const startedAt = new Date().toISOString();
  const writes: { at: string; route: string; ops: Op[] }[] = [];
  const noted = <Result>(route: string, ops: Op[], result: Result, isDry?: boolean): Result => {
    if (!isDry && ops.length > 0)
      writes.splice(
        0,
        writes.push({ at: new Date().toISOString(), route, ops }) - MOST_WRITES_KEPT,
      );
    return result;
  };
  return {
    async "GET /playbook"() {
      const {
        location,
        playbook: { bullets },
      } = await readPlaybook(options);
      return {
        name: location.name,
        path: location.path,
        sections: [...bySection(bullets).keys()],
        bullets,
      };
    },
    "GET /playbook/items": (request) => find(options, queryAs(ITEMS, request)),
    async "GET /playbook/items/{id}"({ id }) {
      const { bullet, ...story } = await show(options, id);
      return new Reply(bullet ? 200 : 410, { ...bullet, ...story });
    },
    "GET /playbook/context": (request) => renderPrompt(options, queryAs(CONTEXT, request)),
    "GET /session": async () => ({ startedAt, ...(await presentState(options)), writes }),
    "GET /learning/report": () => report(options),
    "GET /review": async () => (await openReview(await openStore(options), {})).items,

    async "POST /playbook/feedback"(request) {
      const body = { ...bodyAs(FEEDBACK, request), ...queryAs(WRITE, request) };
      const result = await vote(
        await openStore(options),
        body.id,
        body.helpful ? "helpful" : "harmful",
        body,
      );
      return noted("playbook/feedback", result.ops, result, body.dryRun);
    },
    async "POST /playbook/insights"(request) {
      const body = { ...bodyAs(INSIGHT, request), ...queryAs(WRITE, request) };
      const result = await add(await openStore(options), body.text, body);
      return noted("playbook/insights", result.ops, result, body.dryRun);
    },
    async "POST /playbook/prune"(request) {
      const body = { ...bodyAs(PRUNE, request), ...queryAs(WRITE, request) };
      const result = await prune(await openStore(options), body);
      return noted(
        "playbook/prune",
        result.steps.flatMap(({ ops }) => ops),
        result,
        body.dryRun,
      );
    },
    async "POST /learn"(request) {
      const query = queryAs(LEARN, request);
      if (
        /^\s*\{/.test(request.body.toString("utf8", 0, 99)) &&
        "dryRun" in asObject(parseIfJson(request.body.toString()))
      )
        throw new AceError("usage", "The body is the log itself. Put dryRun in the query.");
      const result = await learnOrThrow(
        await openStore(options),
        [logOf(request.body, query.name ?? "http")],
        { ...options, ...query },
      );
      const hasFailed = result.trajectories.some(({ status }) => status === "failed");
      return noted(
        "learn",
        result.trajectories.flatMap(({ ops }) => ops),
        new Reply(hasFailed ? 502 : 200, result),
        query.dryRun,
      );
    },
    async "POST /review"(request) {
      const { reason: why, ...choices } = bodyAs(REVIEW, request);
      const store = await openStore(options);
      const write = queryAs(WRITE, request);
      const review = await openReview(store, write);
      const result = await applyDecisions(
        store,
        review,
        decisionsFrom(review, { ...choices, why }),
        write,
      );
      return noted("review", result.ops, result, write.dryRun);
    },
  };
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
  const version = shortHash(
    ref,
    String(head),
    branches,
    writePlaybook(playbook),
    recordsVersion(store),
  );
  return {
    playbook: store.path,
    branch: branchName(ref),
    head,
    bullets: playbook.bullets.length,
    version,
  };
}
