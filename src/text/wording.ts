import { folded } from "./plain.js";
import { remembered } from "./remembered.js";
import { isFiller, stem, words } from "./words.js";

/** What two texts are compared by. */
export interface Wording {
  exact: string;
  terms: ReadonlySet<string>;
  /** The stems of all its words in order, filler included. */
  sequence: readonly string[];
  numbers: ReadonlySet<string>;
  /** Whatever stands in backticks, a span at a time. */
  code: ReadonlySet<string>;
  /** The words of those spans, and other words shaped like identifiers, flags or paths. */
  names: ReadonlySet<string>;
  /** The first meaningful word after each negation. */
  negated: ReadonlySet<string>;
}

const NEGATION =
  /^(?:not|no|never|avoid(?:ing)?|without|cannot|nor|neither|instead|rather|except|unless|stop|skip|only|rarely|seldom|forbidden|prohibited|banned|discouraged|unsafe|unnecessary|mistake|wrong|nicht|kein\w*|nie|pas|jamais|nunca|não|не|нет|نباید|نکن\S*|\w+n['’]t)$|[不别勿無无没]|ない|않/;
const NUMBER_WORDS = "zero one two three four five six seven eight nine ten".split(" ");
const TIMES = ["", "once", "twice"];
const NAME = /^--?[a-zA-Z]|[a-z\d][_./][a-z_]|[a-z][A-Z]|\w\(|^[<>=!]|[+#]$|^\p{Sc}$/u;
// The numbers of a list's items, and a bullet's id or counters echoed in its text, say nothing.
const BOOKKEEPING =
  /(?<=^|[\s:])\(?\d[.)](?= [\p{L}`])|\[?\b[a-z]{2,8}-\d{5,99}\b\]?|\b(?:helpful|harmful)=\d{1,99}/gu;
// One piece of advice is the same whichever error message happened to teach it.
const QUOTED_ERROR = /(?<=fails with )"[^"]*"/g;
const USE = stem("use");

/** Most texts are ruled out by their terms, so the rest is worked out only if it is asked for. */
export function wordingOf(whole: string): Wording {
  return new LazyWording(whole);
}

type Details = Omit<Wording, "exact" | "terms">;

class LazyWording implements Wording {
  readonly exact: string;
  readonly terms = new Set<string>();
  private readonly text: string;
  private known: Details | undefined;

  constructor(whole: string) {
    this.text = /\d/.test(whole) ? whole.replace(BOOKKEEPING, " ") : whole;
    this.exact = folded(whole.includes("`") ? whole.replace(QUOTED_ERROR, "") : whole).replace(
      /(?<![.!。])[.!。]+$/,
      "",
    );
    for (const word of words(this.text)) {
      const term = termOf(word);
      if (term) this.terms.add(term);
    }
  }

  get sequence(): Details["sequence"] {
    return this.details().sequence;
  }
  get numbers(): Details["numbers"] {
    return this.details().numbers;
  }
  get code(): Details["code"] {
    return this.details().code;
  }
  get names(): Details["names"] {
    return this.details().names;
  }
  get negated(): Details["negated"] {
    return this.details().negated;
  }

  private details(): Details {
    this.known ??= detailsOf(this.text);
    return this.known;
  }
}

/** Empty for filler and negations. */
const termOf = remembered((word) => (NEGATION.test(word) || isFiller(word) ? "" : stem(word)));

function detailsOf(text: string): Details {
  const all = words(text);
  const numbers = new Set(text.match(/(?:(?<=\s)-)?\d+(?:[.,]\d+)*%?/g));
  const negated = new Set<string>();
  let negating = false;
  for (const word of all) {
    const term = termOf(word);
    if (term) {
      if (NUMBER_WORDS.includes(word)) numbers.add(String(NUMBER_WORDS.indexOf(word)));
      if (TIMES.includes(word)) numbers.add(`${TIMES.indexOf(word)}x`);
      if (negating && term !== USE) negated.add(term);
      negating &&= term === USE;
    } else if (NEGATION.test(word)) {
      negating = true;
      if (/[^\p{sc=Latin}'’]/u.test(word)) negated.add(word);
    }
  }
  if (negating) negated.add("");
  const code = new Set(text.split("`").filter((span, at) => at % 2 === 1 && span));
  return { sequence: all.map(stem), numbers, code, names: namesIn(text), negated };
}

function namesIn(text: string): Set<string> {
  const names = new Set<string>();
  text.split("`").forEach((part, at) => {
    for (const [raw] of part.matchAll(
      /\b[A-Z](?:\+\+|#)|[\w$./:*@-]{1,9999}\(?|[<>=!]=|[<>+*\p{Sc}]/gu,
    )) {
      const name = raw.replace(/(?<![.:(])[.:(]+$/, "");
      if (
        name &&
        (at % 2 === 1 || ((NAME.test(raw) || NAME.test(name)) && !/^(e\.g|i\.e)$/.test(name)))
      )
        names.add(name);
    }
  });
  return names;
}
