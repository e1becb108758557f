import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { findSensitive, redactTogether } from "../../src/text/redact.js";
import { redactWithin } from "../../src/text/redact-within.js";
import { mapText } from "../../src/trajectory/trajectory.js";
import { read } from "../support/runs.js";
import { expectAsTogether, hiddenIn } from "./as-together.js";

const together = (kept, context) => redactTogether([...kept, ...context], []).slice(0, kept.length);

test("a value that only the context gives away is taken out, and the user's patterns hold", () => {
  const kept = ["Try Tr0ub4dor on ticket-12.", "Then marmalade."];
  expect(redactWithin(kept, ["marmalade", "redis-cli -a Tr0ub4dor"], ["ticket-\\d+"])).toEqual([
    "Try [secret] on [redacted].",
    "Then marmalade.",
  ]);
});

// `§` is a value.
const FORMS = [
  ...["DB_PASSWORD=§", 'secret: "§"', "x_key_prod := §", "GH_PAT=§", "pw=§ ", "psk: §", "creds=§"],
  ...["Authorization:\n  §", "bearer §", "-H 'X-Signature: §'", '-H "Session-Id: §"', "sid=§"],
  ...["Cookie: a=b; c=§", "curl -b 'c=§'", "PHPSESSID=§", "connect.sid=§", "app_session=§"],
  ...["?jwt=§", "&ticket=§", "?code=§", "&sig=§", "/hooks/§", "/webhook/§", "/bot1234567:§"],
  ...["://app:§@db", "://§@host", "app:§@unix(/s)", "<password>§\n</password>", "<api-key>§</"],
  ...["name: TOKEN\n\n    value: §", "machine a\n  login b\n  password §", "_authToken=\n§"],
  ...["sqlcmd -S a \\\n  -U b \\\n  -P §", "tool -u ops \\\n  -w §", "mysql -p§", "snmpget -X§"],
  ...["ldappasswd -s §", "influx -t §", "gh secret set -b §", "(-k §", "--licence=§", "--otp §"],
  ...["-Dsonar.login=§", "rabbitmqctl add_user a §", "net user a §", "mc alias set a b c §"],
  ...["vault login §", "vault operator unseal §", "requirepass §", "nmcli c wifi-sec.psk §"],
  ...["winexe -U a%§", "lftp -u a,§", "http -a a:§", "xh get --auth a:§", "ab -n 1 -u a:§"],
  ...["etcdctl --user=a:§", "cmdkey /p:§", "ConvertTo-SecureString §", "identified by '§'"],
  ...["IDENTIFIED WITH a BY '§'", "expdp a/§@b", "echo § | kinit", "printf %s § | chpasswd"],
  ...["x secret y \\\n --from-literal=a=§", "sign in as a / §", "login is §", "§ is my token"],
  ...["The pw's §", "the key for the app is §", "2fa code is §", "backup code §", "cvv: §"],
  ...["tel §", "mobile_number=§", "§", "ssn: §", "sort code §", "nhs no. §", "tax id is §"],
  ...["born on §", "D.O.B. §", "birthday: §", "SURNAME=§", "cardholder: §", "person named §"],
  ...["patient: §", '"email": 1,\n"name": "§"', "lives at §", "shipped to §", "address: §"],
  ...["§,a@b.org,", "§; 219-09-9999", "§ | DE89370400440532013000", "§\n-----END PRIVATE KEY-----"],
];
const VALUES = [
  ...["marmalade", "Tr0ub4dor!", "9f8e7d6c5b4a3f2e1d0c9a8b", "two words 2", "pässwört9", "482193"],
  ...["4155550132", "+44 20 7946 0958", "(415) 555-0132", "4111 1111 1111 1111", "1.2.3.4.5.6"],
  ...["219-09-9999", "JG 10 37 59 A", "Ada Okafor", "Émile Zola", "may 3, 1979", "12 Mill Lane"],
  ...[`hf_${"aB3".repeat(9)}`, `SG.${"a.bc"}`, `AKIA${"Q7".repeat(8)}`],
];
const filled = (form, value) => form.replace("§", () => value);

test.each(FORMS)("finds what is given away by %j", (form) => {
  const texts = VALUES.map((value) => `${filled(form, value)}\n\n\nhttps://a.test 2026`);
  expect(texts.flatMap(hiddenIn).length).toBeGreaterThan(0);
  for (const text of texts) expectAsTogether(text);
});

test("it gives what redactTogether gives, whatever stands around a value", () => {
  const value = fc.constantFrom(...VALUES);
  const glue = fc.constantFrom(..." \n\t\"',;-_=(|", "", "\\n", "\r\n", " \\\n", "%20", "-p", "é");
  const form = fc.tuple(fc.constantFrom(...FORMS), value).map(([each, is]) => filled(each, is));
  const padding = fc.constantFrom("word", "plain line\n".repeat(90), "x".repeat(8185));
  const textOf = (piece) =>
    fc.array(fc.tuple(glue, piece), { maxLength: 6 }).map((pairs) => pairs.flat().join(""));
  const context = fc.array(textOf(fc.oneof(form, form, form, padding)), { maxLength: 3 });
  fc.assert(
    fc.property(context, textOf(value), (texts, other) => {
      for (const kept of [other, ...texts.flatMap(hiddenIn)])
        expect(redactWithin([kept], texts, [])).toEqual(together([kept], texts));
    }),
    { numRuns: 300 },
  );
});

const CORPUS = process.env.ACE_CORPUS;
const file = (name) => readFileSync(join(CORPUS, "trajectories", name));
const logs = CORPUS ? JSON.parse(file("manifest.json")).filter((log) => log.trajectories > 0) : [];

test.skipIf(!CORPUS)(
  "it finds each value that a real log gives away",
  async () => {
    const texts = new Set<string>();
    for (const log of logs)
      for (const { trajectory } of (await read(file(log.file))).runs)
        mapText(trajectory, (text) => texts.add(text) && text);
    const telling = [...texts].filter((text) => findSensitive(text).length > 0);
    expect(telling.length).toBeGreaterThan(0);
    for (const text of telling)
      expect(redactWithin(hiddenIn(text), [text], [])).toEqual(together(hiddenIn(text), [text]));
  },
  120_000,
);
