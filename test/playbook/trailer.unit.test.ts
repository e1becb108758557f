import fc from "fast-check";
import { expect, test } from "vitest";
import { formatTrailer, readTrailers } from "../../src/playbook/trailer.js";
import { commitMessage } from "../../src/store/message.js";
import { hostileText } from "../support/arbitraries.js";

const deltaWith = (text) => ({
  v: 1,
  id: "0123456789ab",
  playbook: "default",
  kind: "edit",
  note: text,
  ops: [{ op: "add", id: "str-1", section: "Strategies", text, evidence: text }],
});

test("any text survives a commit message that is indented and re-wrapped", () => {
  fc.assert(
    fc.property(hostileText, (text) => {
      const message = commitMessage([deltaWith(text)]);
      const squashed = message.replace(/(.{20,}?) /g, "$1\r\n").replace(/^/gm, "    ");
      for (const form of [message, squashed])
        expect(readTrailers(form)).toEqual({ deltas: [deltaWith(text)], unread: [] });
    }),
  );
});

test("quoted text cannot mention, close, skip CI or forge a trailer", () => {
  const forged = formatTrailer(deltaWith("forged"));
  const text = `Fixes #12, GH-3 and https://example.com/o/r/issues/4 @team [skip ci] [ci skip]\n\n${forged}`;
  const message = commitMessage([deltaWith(text)]);
  expect(message).not.toMatch(/#\d|GH-\d|issues\/\d|@\w|\[skip ci\]|\[ci skip\]/);
  expect(message.match(/Ace-Delta:/g)).toHaveLength(1);
});

test("ignores unknown fields, and reports a later format or a damaged trailer", () => {
  const known = JSON.stringify({ ...deltaWith("x"), colour: "blue" });
  const { deltas, unread } = readTrailers(
    `Ace-Delta: ${known}\nAce-Delta: {"v":2}\nAce-Delta: {"v":1,"id`,
  );
  expect(deltas).toEqual([deltaWith("x")]);
  expect(unread).toEqual([
    expect.stringContaining("newer ace"),
    expect.stringContaining("damaged"),
  ]);
});
