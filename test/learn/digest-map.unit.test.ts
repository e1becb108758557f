import { expect, test } from "vitest";
import { DigestMap } from "../../src/learn/digest-map.js";

test("digests that differ in any one place are told apart", () => {
  const digests = ["000000000000", "100000000000", "000080000000", "000000000001", "0000", ""];
  const map = new DigestMap();
  for (const digest of digests) map.set(digest, digest);
  expect(digests.map((digest) => map.get(digest))).toEqual(digests);
  expect(map.get("000000000002")).toBeUndefined();
});
