/** An exact number, since an order number may have more digits than a float. */
export interface Ratio {
  over: bigint;
  under: bigint;
}

/** From digits with at most one point, such as `12.5`. */
export function ratioOf(decimal: string): Ratio {
  const [whole = "", fraction = ""] = decimal.split(".");
  return { over: BigInt(`${whole}${fraction}`), under: 10n ** BigInt(fraction.length) };
}

export function times(a: Ratio, b: Ratio): Ratio {
  return { over: a.over * b.over, under: a.under * b.under };
}

export function plus(a: Ratio, b: Ratio): Ratio {
  return { over: a.over * b.under + b.over * a.under, under: a.under * b.under };
}

export function negated({ over, under }: Ratio): Ratio {
  return { over: -over, under };
}

export function toPower({ over, under }: Ratio, exponent: number): Ratio {
  const power = BigInt(Math.abs(exponent));
  return exponent < 0
    ? { over: under ** power, under: over ** power }
    : { over: over ** power, under: under ** power };
}

export function powerOfTen(exponent: number): Ratio {
  return toPower(ratioOf("10"), exponent);
}

export function isBelowOne({ over, under }: Ratio): boolean {
  return magnitude(over) < magnitude(under);
}

export function isEqual(a: Ratio, b: Ratio): boolean {
  if (a.under === 0n || b.under === 0n) return false;
  const [left, right] = [a.over * b.under, b.over * a.under];
  if (a.over % a.under === 0n && b.over % b.under === 0n) return left === right;
  // Enough to forgive a float's last digits, and never a cent.
  return magnitude(left - right) * 10n ** 15n <= magnitude(right);
}

function magnitude(value: bigint): bigint {
  return value < 0n ? -value : value;
}
