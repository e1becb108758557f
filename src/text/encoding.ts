import { isUtf8 } from "node:buffer";
// Node's own decoder takes Windows-1252 for Latin-1 in some versions, and it has no encoder.
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding-lite.js";
import { windows1252fromString } from "@exodus/bytes/single-byte.js";
import { AceError } from "../errors.js";

export type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

/** UTF-16 with no byte order mark is known as in RFC 4627, by the zeros in its first four bytes. */
export function encodingOf(bytes: Uint8Array): Encoding {
  const zeros = [...bytes.subarray(0, 4)].map((byte) => Number(byte === 0)).join("");
  if (zeros === "0101" || zeros === "1010") return zeros === "0101" ? "utf-16le" : "utf-16be";
  return getBOMEncoding(bytes) ?? (isUtf8(bytes) ? "utf-8" : "windows-1252");
}

/** Keeps a byte order mark, so that `encode` gives the same bytes back. */
export function textIn(bytes: Uint8Array, encoding = encodingOf(bytes)): string {
  return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
}

/** For a file that may be written back. One that would come back changed or garbled is refused. */
export function decode(bytes: Buffer, name: string): string {
  const encoding = encodingOf(bytes);
  const text = textIn(bytes, encoding);
  const hasUtf8Too = encoding === "windows-1252" && /[^\0-\x7f\ufffd]/.test(bytes.toString());
  const isExact = !text.includes("\ufffd") || encode(text, encoding).equals(bytes);
  if (isExact && !hasUtf8Too && !text.includes("\0")) return text;
  throw new AceError("bad-input", `${name} is not text in one encoding. Save it as UTF-8.`);
}

/** In the encoding of the file that it replaces, if there is one. */
export function encodeLike(text: string, original: Uint8Array | null | undefined): Buffer {
  return encode(text, original ? encodingOf(original) : "utf-8");
}

export function encode(text: string, encoding: Encoding): Buffer {
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  if (encoding !== "windows-1252") return Buffer.from(text, encoding);
  try {
    return Buffer.from(windows1252fromString(text));
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    const repertoire = textIn(Uint8Array.from(Array(256).keys()), encoding);
    const missing = [...text].find((char) => !repertoire.includes(char));
    throw new AceError(
      "bad-playbook",
      `The playbook is in Windows-1252, which has no "${missing}". Save it as UTF-8, and commit.`,
    );
  }
}
