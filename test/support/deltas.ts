import fc from "fast-check";
import { expect } from "vitest";
import { voteOp } from "../../src/playbook/ops.js";
import { parsePlaybook } from "../../src/playbook/parse.js";
import { land } from "../../src/store/land.js";
import { openStore } from "../../src/store/store.js";

const SECTIONS = ["Strategies", "Tool use", "Workflow"];

/** The dice for `count` deltas. Each may add a bullet, and votes on up to two. */
export const deltaDice = (count) =>
  fc.array(
    fc.record({
      section: fc.nat(4),
      votes: fc.array(fc.tuple(fc.nat(), fc.boolean()), { maxLength: 2 }),
    }),
    { minLength: count, maxLength: count },
  );

/**
 * Commits one learned delta for each throw, through ace's own store. Returns each with its commit.
 */
export async function commitDeltas(
  box,
  dice,
  { prefix = "str", destination = { ref: "HEAD" } } = {},
) {
  const store = await openStore({ cwd: box.dir, warn: expect.unreachable });
  return land(store, destination, async (transaction) => {
    const made = [];
    for (const [at, { section, votes }] of dice.entries()) {
      const live = transaction.draft.bullets();
      const cast = new Map(
        live.length > 0 ? votes.map(([pick, good]) => [live[pick % live.length].id, good]) : [],
      );
      const ops = [...cast].map(([id, good]) => voteOp(id, good ? "helpful" : "harmful"));
      if (SECTIONS[section] || ops.length === 0)
        ops.push({
          op: "add",
          id: `${prefix}-${at}`,
          section: SECTIONS[section % 3],
          text: `Advice ${prefix}${at}.`,
        });
      const source = { id: `${prefix}${at}`, name: "log", to: 1, digest: `${prefix}${at}` };
      transaction.apply(
        transaction.newDelta("learn", ops, { source, reflector: "rules", forReview: false }),
      );
      made.push({ ops, commit: await transaction.commit() });
    }
    return made;
  });
}

export const countersIn = (text) =>
  Object.fromEntries(
    parsePlaybook(text).bullets.map(({ id, helpful, harmful }) => [id, [helpful, harmful]]),
  );

/** What the counters must be after these deltas, worked out without ace. */
export function tally(deltas) {
  const counters = {};
  for (const op of deltas.flatMap(({ ops }) => ops)) {
    if (op.op === "add") counters[op.id] = [0, 0];
    else if (counters[op.id])
      counters[op.id] = [counters[op.id][0] + op.helpful, counters[op.id][1] + op.harmful];
  }
  return counters;
}
