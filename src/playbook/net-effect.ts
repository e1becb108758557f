import type { Op } from "./delta.js";

interface BulletChange {
  /** 1 if the bullet came, -1 if it went. */
  presence: number;
  helpful: number;
  harmful: number;
  fields: Map<string, { from: string; to: string }>;
}

/** What a series of ops comes to, as facts that are the same however the ops were cut up. */
export class NetEffect {
  private readonly effects = new Map<string, BulletChange>();
  private readonly born = new Set<string>();

  constructor(ops: readonly Op[] = []) {
    this.add(ops);
  }

  add(ops: readonly Op[]): void {
    for (const op of ops) {
      if (op.op === "add") this.count(op.id, 1, op);
      else if (op.op === "vote") this.count(op.id, 0, op);
      else if (op.op === "remove") this.count(op.id, -1, op.bullet);
      else if (op.op === "merge") {
        for (const bullet of op.bullets) {
          this.count(bullet.id, -1, bullet);
          this.count(op.id, 0, bullet);
        }
      } else {
        const { fields } = this.of(op.id);
        for (const name of ["text", "section", "flags", "tags"] as const) {
          if (op[name] !== undefined)
            fields.set(name, {
              from: fields.get(name)?.from ?? String(op.before[name]),
              to: String(op[name]),
            });
        }
      }
    }
  }

  facts(about: Iterable<string> = this.effects.keys()): Set<string> {
    const facts = new Set<string>();
    for (const id of about) {
      const { presence, helpful, harmful, fields } = this.of(id);
      if (presence === 0 && this.born.has(id)) continue;
      if (presence !== 0) facts.add(`${id} ${presence > 0 ? "came" : "went"}`);
      if (presence >= 0 && (helpful || harmful)) facts.add(`${id} ${helpful} ${harmful}`);
      // A bullet that came has no earlier text to differ from.
      if (presence !== 0) continue;
      for (const [name, { from, to }] of fields) if (from !== to) facts.add(`${id} ${name} ${to}`);
    }
    return facts;
  }

  private count(
    id: string,
    presence: number,
    { helpful = 0, harmful = 0 }: { helpful?: number; harmful?: number },
  ): void {
    const effect = this.of(id);
    if (presence > 0 && effect.presence === 0) this.born.add(id);
    effect.presence += presence;
    effect.helpful += helpful * (presence || 1);
    effect.harmful += harmful * (presence || 1);
  }

  private of(id: string): BulletChange {
    const effect = this.effects.get(id) ?? {
      presence: 0,
      helpful: 0,
      harmful: 0,
      fields: new Map(),
    };
    this.effects.set(id, effect);
    return effect;
  }
}
