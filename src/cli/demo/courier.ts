/** What a customer asks for, as the customer would put it. */
export interface Parcel {
  kilograms: number;
  country: string;
  /** Day first, as in 31/01/2027. */
  pickup?: string;
  insuredDollars?: number;
}

interface QuoteRequest {
  weight: number;
  country: string;
  pickup?: string;
  insured?: number;
}

const COUNTRY_CODES: Record<string, string> = { France: "FR", Japan: "JP", Brazil: "BR" };

const CENTS_PER_KILOGRAM: Record<string, number> = { US: 400, FR: 900, JP: 1300, BR: 1100 };

/** A made-up tool. Three of its quirks give an error that states the rule, and one gives none. */
export function quote({
  weight,
  country,
  pickup,
  insured = 0,
}: QuoteRequest): { price: string } | { error: string } {
  const rate = CENTS_PER_KILOGRAM[country];
  if (!Number.isInteger(weight)) return { error: "Error: weight must be a whole number of grams." };
  if (!rate) return { error: "Error: country must be a two-letter code." };
  if (pickup && !/^\d{4}-\d\d-\d\d$/.test(pickup))
    return { error: "Error: pickup must be in the form YYYY-MM-DD." };
  // It reads `insured` as cents, whatever was meant.
  const cents = (weight / 1000) * rate + (pickup ? 500 : 0) + insured / 50;
  return { price: (cents / 100).toFixed(2) };
}

type Habits = Record<keyof QuoteRequest, boolean>;

/** Each habit converts one argument to what the tool wants. Without it, it is passed as given. */
export function requestFor(
  { kilograms, country, pickup, insuredDollars }: Parcel,
  habits: Habits,
): QuoteRequest {
  return {
    weight: habits.weight ? Math.round(kilograms * 1000) : kilograms,
    country: (habits.country && COUNTRY_CODES[country]) || country,
    pickup: habits.pickup ? pickup?.split("/").reverse().join("-") : pickup,
    insured: insuredDollars && insuredDollars * (habits.insured ? 100 : 1),
  };
}
