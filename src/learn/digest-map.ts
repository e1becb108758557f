/**
 * A map for millions of digests. One large Map holds two copies of its table while it grows, and a
 * key that fits 32 bits needs no memory of its own, so a digest's first digits choose a small Map.
 */
export class DigestMap<Value> {
  private readonly parts = new Map<string, Map<string | number, Value>>();

  get(digest: string): Value | undefined {
    return this.parts.get(digest.slice(0, 4))?.get(keyOf(digest));
  }

  set(digest: string, value: Value): void {
    const opening = digest.slice(0, 4);
    const part = this.parts.get(opening) ?? new Map<string | number, Value>();
    this.parts.set(opening, part.set(keyOf(digest), value));
  }
}

function keyOf(digest: string): string | number {
  return /^[0-9a-f]{12}$/.test(digest) ? Number.parseInt(digest.slice(4), 16) | 0 : digest;
}
