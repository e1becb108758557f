import { expect, test } from "vitest";
import { readBlockHistory } from "../../src/store/block-history.js";
import { openStore } from "../../src/store/store.js";
import { withBlock } from "./support.js";

test("a block's versions are right from the cache, after more commits and on another branch", async () => {
  const box = await withBlock();
  const store = await openStore({ cwd: box.dir, warn: () => undefined });
  const said = async () => (await readBlockHistory(store))[0].map(({ words }) => words.get("a-1"));
  expect(await said()).toEqual(["Build with make."]);
  await box.ok(["edit", "a-1", "--text", "Build with just."]);
  expect(await said()).toEqual(["Build with make.", "Build with just."]);
  box.git("switch", "-qc", "side", "HEAD~");
  expect(await said()).toEqual(["Build with make."]);
  await box.ok(["revert", "a-1"]);
  expect(await said()).toEqual(["Build with make.", undefined]);
  expect([...(await readBlockHistory(store))[0][1].words.keys()]).toEqual(["a-2", "a-3"]);
});
