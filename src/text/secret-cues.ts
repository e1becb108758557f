import { IS } from "./personal-patterns.js";
import { TOKENS } from "./secret-patterns.js";

// Whatever the patterns find has a cue close by, unless it is a token or a PEM key. A new pattern
// needs a cue here: the tests put each of their examples through these. A cue may be too eager,
// which only costs time. Each opens with three single characters or classes, by which it is found.

/** A cue for each entry of a list with commas. */
function words(list: string, after = "", flags = "i"): RegExp[] {
  return list.split(/,(?!\d+\})/).map((word) => new RegExp(`${word}${after}`, flags));
}

const SECRET_WORDS = "pass(?:word|wd|phrase|code)?,secret,token,credentials?,key";

/** These stand in the line in which the value begins. */
const IN_THE_LINE: readonly RegExp[] = [
  ...words(`${SECRET_WORDS},creds,pwd,psk,auth,[_-]pat,pin`, String.raw`(?![a-z.()[\]])`),
  ...words("pw[^a-z],bearer,cookie,log ?in[ :=],sign ?in ,licen[cs]e[ =],otp,cv[vc]"),
  ...words("session(?:-?id)?,sessid,sid,sig(?:nature)?,jwt,ticket,code", "[:=]"),
  / code(?<=(?:security|verification|access|recovery|backup|time|fa) code)/i,
  ...words(String.raw`hooks?/,/bot\d,@tcp,@unix,/p:`),
  /:\/\/[^\s@]{0,600}@/,
  // Flags and programs.
  /[\s"']-[pPawscAXNkKbt]/,
  /-k[ =]/,
  ...words("curl,skopeo,etcdctl,lftp,smbclient,rpcclient,smbmap,winexe,rabbitmqctl", " "),
  ...words("net user,unseal,securestring,identified,sqlplus,expdp,impdp,sqlldr,rman target", " "),
  ...words("mc (?:alias|config),--from-literal"),
  ...words("https? ,xh ,ab ", "(?:.{0,300} )?-(?:[a-z]{0,4}u|a |-[a-z-]{0,6}(?:user|auth|creds))"),
  ...words("echo,printf", String.raw` [^\n|]{0,2100}\|`),
  // Numbers.
  /\d\d\d(?<!\w...)(?:\)?[ .-]?\d){6}/,
  /\+[1-9][\d (.-]/,
  /\d\d \d\d \d\d [A-D]/,
  /[A-Z][A-Z]\d\d/,
  ...words(
    "phone,mobile,tel,ssn,nino,social,national,passport,driver,tax,aadha,cpf,dni,bsn,pesel,personnummer,mrn,medical,iban,bank,sort.?code,bsb,account,acct,routing,nhs,card,identity,insurance",
    String.raw`.{0,60}\d(?:\D{0,5}\d){5}`,
  ),
  // Birthdays, addresses and names.
  ...words(String.raw`dob,d\.o\.b,birth,born,address,street,lives? at,ship\w{0,4} to,deliver`),
  ...words(" Road, Ave, Lane, Boulevard, Drive, Terrace, Blvd, Rd", "", ""),
  /@[\w-][\w.-](?<=[,;\t] ?["']?[\w.+-]{1,64}@..)/,
  ...words("[Nn][Aa][Mm][Ee][Dd]?,[Hh][Oo][Ll][Dd][Ee][Rr]", String.raw`${IS}\p{Lu}`, "u"),
  ...words("[Cc]ustomer,[Pp]atient,[Pp]assenger", String.raw`${IS}\p{Lu}`, "u"),
];

/** With these, it takes the lines around to find the value, or to be sure of it. */
const AMONG_LINES: readonly RegExp[] = [
  ...words(String.raw`authorization,authToken=,machine \S{1,200}\s{1,9}login`),
  ...words(SECRET_WORDS, String.raw`(?:>|["']?\s{1,40}value: )`),
  /\\[\r\n][\s\S]/,
  new RegExp(String.raw`[Nn]ame${IS}\p{Lu}[\p{L}'’-]{0,30}\.? `, "u"),
];

const SECRETLINT_TOKENS =
  /SG\.|sk-|npm_\w{36}|lin_api_|shp[a-z]{2}_|gh[pousr]_|ops_ey|x-oauth-basic/;
const TOKEN = new RegExp(
  String.raw`(?:(?<![A-Za-z\d])|(?<=[\\-].|%..))(?:${[...TOKENS, SECRETLINT_TOKENS]
    .map(({ source }) => source.replace(/\(\?=[^)]*\)|\\b/g, ""))
    .join("|")})|x-oauth-basic`,
);

/** Whether a part of this text would be a token, if it stood somewhere else. */
export function mayHoldToken(text: string): boolean {
  return TOKEN.test(text);
}

export function mayHoldKeyBlock(text: string): boolean {
  return text.includes("PRIVATE KEY");
}

interface Cue {
  pattern: RegExp;
  spansLines: boolean;
}

const TOLD_APART = "abcdefghijklmnopqrstuvwxyz0 \n\r!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
/** Six bits for each ASCII character. A letter's cases are alike, and so are the digits. */
const KINDS = Uint8Array.from(
  { length: 128 },
  (_, code) => TOLD_APART.indexOf(String.fromCharCode(code).toLowerCase().replace(/\d/, "0")) + 1,
);

/** Finds every cue in one pass. One regular expression for them all is several times slower. */
export class CueSearch {
  /** For the kinds of three characters, the place in `cues` of those that may open so, or 0. */
  private readonly opens = new Uint16Array(1 << 18);
  private readonly cues: Cue[][] = [[]];
  private readonly kinds = new Uint8Array(0x10000);
  private readonly codes = new Uint16Array(8192);
  private readonly codeBytes = Buffer.from(this.codes.buffer);

  constructor() {
    // Node writes UTF-16 with the low byte first, whatever the machine's own order is.
    KINDS.forEach((kind, code) => {
      this.codeBytes.writeUInt16LE(code);
      this.kinds[this.codes[0] as number] = kind;
    });
    for (const pattern of IN_THE_LINE) this.add(pattern, false);
    for (const pattern of AMONG_LINES) this.add(pattern, true);
  }

  /** Tells `found` where the third character of each cue is. */
  search(text: string, found: (at: number, spansLines: boolean) => void): void {
    const { opens, codes, kinds, cues } = this;
    let opening = 0;
    for (let from = 0; from < text.length; from += codes.length) {
      // An array is read several times faster than a string, which V8 may hold in many ways.
      const count = this.codeBytes.write(text.slice(from, from + codes.length), "utf16le") / 2;
      for (let place = 0; place < count; place++) {
        opening = ((opening << 6) | (kinds[codes[place] as number] as number)) & 0x3ffff;
        if (opens[opening] === 0 || from + place < 2) continue;
        for (const { pattern, spansLines } of cues[opens[opening] as number] as Cue[]) {
          pattern.lastIndex = from + place - 2;
          if (pattern.test(text)) found(from + place, spansLines);
        }
      }
    }
  }

  private add({ source, flags }: RegExp, spansLines: boolean): void {
    const atoms = source.match(/\[[^\]]*\]|\\.|./g) ?? [];
    const [first = [], second = [], third = []] = atoms.slice(0, 3).map((atom) => {
      const fits = new RegExp(atom, flags);
      return new Set(KINDS.filter((_, code) => fits.test(String.fromCharCode(code))));
    });
    const cue = { pattern: new RegExp(source, `${flags}y`), spansLines };
    for (const a of first)
      for (const b of second)
        for (const c of third) {
          const opening = (a << 12) | (b << 6) | c;
          this.opens[opening] ||= this.cues.push([]) - 1;
          this.cues[this.opens[opening]]?.push(cue);
        }
  }
}
