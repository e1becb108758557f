import { embed } from "../../model/embeddings.js";
import type { Model, Usage } from "../../model/model.js";
import type { Server } from "../../model/server.js";
import type { Bullet } from "../../playbook/bullet.js";
import { findCandidates } from "../../refine/candidates.js";
import { judge } from "../../refine/judge.js";
import type { Findings, Pair, Worded } from "../../refine/pairs.js";
import { readCache, writeCache } from "../../store/cache.js";
import type { Store } from "../../store/store.js";
import { shortHash } from "../../text/hash.js";
import { redact } from "../../text/redact.js";
import { covers } from "../../text/similarity.js";

export interface RefineModels {
  model: Model;
  embedder: { server: Server; name: string } | null;
  concurrency: number;
  usage: Usage;
}

const EMBEDDED_CHARS = 1500;

/** Finds candidates by words and embeddings, and has the model judge them. Both are cached. */
export async function findWithModel(
  store: Store,
  sorted: readonly Worded[],
  mayMerge: (bullet: Bullet) => boolean,
  judges: RefineModels,
): Promise<Findings> {
  const clean = (text: string): string => redact(text, store.config.redact);
  const vectors = await vectorsFor(
    store,
    sorted.map(({ bullet }) => bullet.text),
    judges,
    clean,
  );
  const candidates = await findCandidates(sorted, vectors);
  const isCopy = ([a, b]: Pair): boolean =>
    a.wording.exact === b.wording.exact && covers(a.wording, b.wording);
  const verdicts = readCache<Record<string, string>>(store.repo, "verdicts") ?? {};
  try {
    const found = await judge(
      candidates.filter((pair) => !isCopy(pair)),
      { ...judges, verdicts, clean, warn: store.warn },
    );
    const judged = new Set(found.duplicates);
    const duplicates = candidates.filter(
      (pair) => (isCopy(pair) || judged.has(pair)) && pair.every(({ bullet }) => mayMerge(bullet)),
    );
    return { duplicates, contradictions: found.contradictions };
  } finally {
    // What was paid for is kept, even if another call failed.
    writeCache(store.repo, "verdicts", verdicts);
  }
}

async function vectorsFor(
  store: Store,
  texts: readonly string[],
  { embedder, usage }: RefineModels,
  clean: (text: string) => string,
): Promise<Map<string, Float32Array> | undefined> {
  if (!embedder) return undefined;
  const cache = `embeddings-${shortHash(embedder.server.host, embedder.name)}`;
  const known = readCache<Record<string, string>>(store.repo, cache) ?? {};
  const missing = [...new Set(texts)].filter((text) => !(shortHash(text) in known));
  const sent = missing.map((text) => clean(text).slice(0, EMBEDDED_CHARS));
  try {
    for await (const [at, vector] of embed(embedder.server, embedder.name, sent, usage))
      known[shortHash(missing[at] ?? "")] = Buffer.from(vector.buffer).toString("base64");
  } finally {
    if (missing.length > 0) writeCache(store.repo, cache, known);
  }
  const decoded = (text: string): Float32Array =>
    new Float32Array(Uint8Array.from(Buffer.from(known[shortHash(text)] ?? "", "base64")).buffer);
  return new Map(texts.map((text) => [text, decoded(text)]));
}
