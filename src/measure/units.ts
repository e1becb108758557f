import { type Ratio, ratioOf, toPower } from "./ratio.js";

export interface Unit {
  /** Only units of one kind can be compared. */
  kind: string;
  /** In the first unit of its kind. */
  size: Ratio;
}

// For each kind, the size of a unit and its names.
const TABLE: Record<string, Record<string, string>> = {
  length: {
    "1": "m metre meter",
    "0.001": "mm millimetre millimeter",
    "0.01": "cm centimetre centimeter",
    "1000": "km kilometre kilometer",
    "0.0254": "inch inches",
    "0.3048": "ft foot feet",
    "1609.344": "mi mile",
  },
  mass: {
    "1": "g gram",
    "0.001": "mg milligram",
    "1000": "kg kilogram",
    "453.59237": "lb lbs",
  },
  volume: { "1": "l litre liter", "0.001": "ml millilitre milliliter" },
  time: {
    "1": "s sec second",
    "0.001": "ms millisecond",
    "60": "min minute",
    "3600": "h hr hour",
    "86400": "day",
    "604800": "week",
  },
  calendar: { "1": "month", "12": "yr year" },
  celsius: { "1": "°c celsius" },
  fahrenheit: { "1": "°f fahrenheit" },
  dollars: { "1": "$ usd dollar", "0.01": "¢ cent" },
  euros: { "1": "€ eur euro" },
  pounds: { "1": "£ gbp" },
  yen: { "1": "¥ jpy yen" },
  rupees: { "1": "₹ inr rupee" },
};

const UNITS = new Map<string, Unit>(
  Object.entries(TABLE).flatMap(([kind, sizes]) =>
    Object.entries(sizes).flatMap(([size, names]) =>
      names.split(" ").map((name) => [name, { kind, size: ratioOf(size) }] as const),
    ),
  ),
);

/** A common unit, such as `kg`, `hours` or `cm^2`. */
export function unitNamed(written: string): Unit | undefined {
  const [, name = "", power = "1"] =
    /^(\D{1,30}?)(?:\^?([23]))?$/.exec(written.toLowerCase()) ?? [];
  const unit = UNITS.get(name) ?? UNITS.get(name.replace(/s$/, ""));
  return unit && { kind: `${unit.kind}^${power}`, size: toPower(unit.size, Number(power)) };
}
