import type { Delta, OpOf, Support } from "../../playbook/delta.js";
import { hashed } from "../observe/signature.js";

export interface Origin {
  id: string;
  /** What the pattern had shown by then. */
  seen?: Support;
}

/** What makes two lessons one, whatever their words: the failure or the pattern that gave them. */
export function keyOf({
  seen,
  signature,
}: Pick<OpOf<"add">, "seen" | "signature">): string | undefined {
  const key = seen?.key ?? signature;
  return key && hashed(key);
}

/** Knows which bullets each failure and each pattern has given, and which runs they rest on. */
export class Origins {
  private readonly byKey = new Map<string, Origin[]>();
  private readonly bySource = new Map<string, string[]>();

  constructor(deltas: Iterable<Delta> = [], proposed: Iterable<{ id: string; key: string }> = []) {
    for (const { id, key } of proposed) this.file(key, { id });
    for (const delta of deltas) this.add(delta);
  }

  add({ ops, sources = [] }: Delta): void {
    for (const op of ops) {
      const key = op.op === "add" && keyOf(op);
      if (key) this.file(key, { id: op.id, seen: op.seen });
      for (const { id } of sources) this.bySource.set(id, [...this.supportedBy(id), op.id]);
    }
  }

  /** Oldest first. Some may have left the playbook. */
  of(key: string | undefined): readonly Origin[] {
    return (key && this.byKey.size > 0 && this.byKey.get(hashed(key))) || [];
  }

  /** The ids of the bullets whose pattern this run is a part of. */
  supportedBy(sourceId: string): readonly string[] {
    return this.bySource.get(sourceId) ?? [];
  }

  private file(key: string, origin: Origin): void {
    this.byKey.set(key, [...(this.byKey.get(key) ?? []), origin]);
  }
}
