import { randomUUID } from "node:crypto";
import { Hono } from "hono";
import * as z from "zod";
import { AceError } from "../../errors.js";
import { whyHidden } from "../../playbook/bullet.js";
import { describeRemains } from "../../store/remains.js";
import { openStore, type StoreOptions } from "../../store/store.js";
import { hint } from "../../system/hint.js";
import { vote } from "../../workflows/edit.js";
import { openReview } from "../../workflows/review/review.js";
import { resolveSettings } from "../../workflows/settings.js";
import { WHY_HIDDEN } from "../../workflows/story.js";
import { decideWithUndo, planVoteUndo, type UndoPlan, undo } from "../../workflows/undo.js";
import { bodyAs } from "../http/exchange.js";
import type { WriteLog } from "../http/write-log.js";
import { describeDecision } from "./decision-words.js";

const VOTE = z.strictObject({ id: z.string(), verdict: z.enum(["helpful", "harmful"]) });
const DECISION = z.strictObject({
  id: z.string(),
  verdict: z.enum(["accept", "reject"]),
  /** One bullet may have an item on each review branch, and a click decides only its own. */
  branch: z.string().optional(),
});
const UNDO = z.strictObject({ id: z.string() });

const MOST_UNDOS_KEPT = 50;

/** What the buttons do. Each reply has the words to show and, if it can be undone, the id for that. */
export function actionRoutes(options: StoreOptions, { note }: WriteLog): Hono {
  const undos = new Map<string, { plan: UndoPlan; said: string }>();
  const offer = (plan: UndoPlan, said: string): string => {
    const id = randomUUID();
    undos.set(id, { plan, said });
    for (const old of [...undos.keys()].slice(0, -MOST_UNDOS_KEPT)) undos.delete(old);
    return id;
  };
  return new Hono()
    .post("/vote", async ({ req, json }) => {
      const { id, verdict } = await bodyAs(VOTE, req);
      const store = await openStore(options);
      const { bullet, ops, commit } = await vote(store, id, verdict, {});
      note("playbook/feedback", ops);
      const hidden = whyHidden(bullet, resolveSettings(store.config).margin);
      const undone = `The ${verdict} vote on ${bullet.id} is taken back.`;
      return json({
        said: `Voted ${bullet.id} ${verdict}.${hidden ? ` ${WHY_HIDDEN[hidden]}` : ""}`,
        undo: commit && offer(await planVoteUndo(store, commit), undone),
      });
    })
    .post("/decide", async ({ req, json }) => {
      const { id, verdict, branch = null } = await bodyAs(DECISION, req);
      const store = await openStore(options);
      const review = await openReview(store, {});
      const item = review.items.find((each) => each.id === id && each.branch === branch);
      if (!item) throw new AceError("not-found", `${id} no longer waits for review.`);
      const { ops, remains, undo: plan } = await decideWithUndo(store, review, { item, verdict });
      note("review", ops);
      const undone = plan?.hold
        ? `${id} is held out of the prompt, and waits for review again.`
        : `${item.changes?.id ?? id} is as it was before.`;
      return json({
        said: [
          describeDecision({ item, verdict }),
          ...describeRemains(remains.filter(({ commits, files }) => commits.length > 0 || files)),
          ...(plan ? [] : ["There is no undo for this decision."]),
        ].join(" "),
        undo: plan && offer(plan, undone),
      });
    })
    .post("/undo", async ({ req, json }) => {
      const { id } = await bodyAs(UNDO, req);
      const found = undos.get(id);
      if (!found)
        throw new AceError(
          "not-found",
          `It was undone already, or ace serve has restarted. ${hint("log", options)} shows what can be reverted.`,
        );
      const { ops, notes } = await undo(await openStore(options), found.plan, options.cwd);
      undos.delete(id);
      note("undo", ops);
      const said = ops.length > 0 ? `Undone. ${found.said}` : "Nothing was left to undo.";
      return json({ said: [said, ...notes].join(" ") });
    });
}
