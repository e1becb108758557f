import type { StoreOptions } from "../store/store.js";
import { note, print } from "./output.js";

/** Prints what a push is about to publish. A push that lost a race lists only what is new. */
export function pushListing({ json }: { json?: boolean }): StoreOptions["beforePush"] {
  const listed = new Set<string>();
  return async (to, ops) => {
    const keyOf = (op: object): string => JSON.stringify([to, op]);
    const unlisted = ops.filter((op) => !listed.has(keyOf(op)));
    if (unlisted.length === 0) return;
    for (const op of unlisted) listed.add(keyOf(op));
    const listing = (await import("./views/branches.js")).describeOutgoing(to, unlisted);
    (await import("./views/listed.js")).noteListed(unlisted);
    if (json) note(listing.join("\n"));
    else print(listing);
  };
}
