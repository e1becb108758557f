import { expect, test } from "vitest";
import { redactTrajectory } from "../../src/learn/redact-run.js";
import { redact, redactTogether } from "../../src/text/redact.js";
import { expectAsTogether } from "./as-together.js";

/** Each case marks what must go as «value». */
function expectRedacted(marked: string, label: string) {
  const [text, expected] = [marked.replace(/[«»]/g, ""), marked.replace(/«.*?»/g, `[${label}]`)];
  expect(redact(text)).toBe(expected);
  expect(redact(expected)).toBe(expected);
  expectAsTogether(text);
  expect(redact(JSON.stringify({ text }))).toBe(JSON.stringify({ text: expected }));
}

test.each([
  "sshpass -p «marmalade» ssh -p 2222 web",
  'sshpass -p "«two words»" scp a web:',
  "sshpass -p«marmalade» ssh web",
  "redis-cli -h cache -p 6380 -a «marmalade» ping",
  "redis-cli AUTH «marmalade»",
  "sqlcmd -S db -U sa \\\n  -P '«Tr0ub;4dor»' -Q q",
  "mongosh -u app -p «marmalade» shop",
  "mariadb-dump -uroot -p«marmalade» shop",
  "az login -u ci -p «marmalade»",
  "ldapsearch -x -D cn=admin -w «marmalade»",
  "unzip -P «marmalade» a.zip",
  "7z x -p«marmalade» a.7z",
  "vendorctl sync -p «Tr0ub4dor»",
  "vendorctl -u ops -p «hunter22»",
  "vendorctl --pass «marmalade» sync",
  "vendorctl --db-pw=«marmalade» sync",
  "vendorctl --api-key «k3y9f8e7» sync",
  "keytool -list -storepass «changeit»",
  "plink -pw «Tr0ub4dor» web",
  "openssl pkcs12 -in a.p12 -passin pass:«marmalade»",
  "htpasswd -bc .htpasswd ops «marmalade»",
  "htpasswd -nb ops «marmalade»",
  "rabbitmqctl add_user ops «marmalade»",
  "smbclient //nas/x -U ops%«marmalade»",
  "curl -su ops:«marmalade» https://a.test",
  "sqlplus scott/«tiger9»@orcl",
  "aws configure set aws_secret_access_key «abc/def9»",
  "echo «marmalade» | sudo -S make install",
  'echo "«marmalade»" | docker login -u ci --password-stdin',
  "kubectl create secret generic db --from-literal=url=«marmalade»",
  "ALTER USER app WITH PASSWORD '«marmalade»';",
  "git clone https://«0f1e2d3c4b5a69788796»@git.corp.test/a.git",
  'curl -H "Cookie: theme=«dark»; sid=«9f8e7d6c»" a.test',
  "curl -b 'auth=«marmalade»' a.test",
  "Set-Cookie: id=«9f8e7d6c»; Path=/shop; Secure",
  'curl -H "X-Api-Key: «marmalade»" a.test',
  "Authorization: «9f8e7d6c5b4a»",
  "helm install --set db.pw=«marmalade» shop",
  "Server=db;Uid=sa;Pwd=«marmalade»;",
  "run ADMINPW=«marmalade» pass=«Tr0ub4dor»",
  "Use the API key «9f8e7d6c5b4a3f2e» for staging.",
  "The token for the staging API is `«9f8e7d6c5b4a»`.",
  "The password is «marmalade».",
  "The password for the admin user is «Tr0ub4dor!»",
  'The passphrase is "«correct horse battery»".',
  "Log in as ops with password «hunter2», then go on.",
  "Log in with the password `«marmalade»` first.",
  "My PIN is «4821».",
  "From now on use the key «9f8e7d6c5b4a3f2e1d0c» for staging.",
  "Incorrect API key provided: «9f8e7d6c5b4a3f2e1d0c».",
  "Invalid password '«tulips»' for user bob",
  "Log in as admin / «Tulips99!» on staging.",
  "Use «Tulips99!» as the password for staging.",
  "error: «hvs.CAESIJ9f8e7d6c5b4a3f2e1d» was rejected",
  "https://a.test/x?key=«9f8e7d6c5b4a3f2e1d0c»&page=2",
  "https://chat.test/api/webhooks/1234567/«aB3dE5fG7hI9jK1lM3nO5pQ7»",
  "vendorctl --key «9f8e7d6c5b4a3f2e1d0c» --license «AB12-CD34-EF56-GH78»",
  "SHOP_KEY=«Zx81kfP0qLm3» GH_PAT=«Zx81kfP0qLm4» npm test",
  "root:«Tulips99»@tcp(db:3306)/shop",
])("takes the secret out of: %s", (marked) => expectRedacted(marked, "secret"));

test.each([
  "bad row: «Ada Okafor», «1979-11-30», «219-09-9999»",
  "NI number «JG 10 37 59 A»",
  "passport no. «X1234567»",
  "Pay «GB82 WEST 1234 5698 7654 32» or «DE89370400440532013000».",
  "account number: «12345678», sort code «20-00-00»",
  "She was born on «3 May 1979».",
  "- «Ada Okafor», DOB «11/30/1979»",
  '{"firstName": "«Ada»", "last_name": "«Okafor»", "street": "«12 Mill Lane»"}',
  '{"name": "«Ada Okafor»", "dob": "«1979-11-30»"}',
  "No customer named «Maria Gonzalez» at «14 Elm Street».",
  "My address is «12 Mill Lane, Leeds». Thanks.",
])("takes the personal data out of: %s", (marked) => expectRedacted(marked, "personal"));

test.each([
  "ssh -p 2222 -i key.pem deploy@web.corp.test uptime",
  "scp -P 2222 a.tgz deploy@web.corp.test:",
  "rsync -a dist/ deploy@web.corp.test:/srv",
  "git clone gitea@code.corp.test:team/app.git https://kim@code.corp.test/app.git",
  "/home/app/uploads /home/node/.npm /home/runner/work /Users/Shared/x",
  "Store the password base64-encoded, and the secret sha256-hashed.",
  "The password is required. The password is wrong. The token is 32-byte.",
  "mkdir -p Build2024x && docker run -u app -p 80:80 --name mongo -p 27017:27017 mongo",
  "sshpass -e ssh -p 2222 web",
  "mysql -u root -p shop; psql -U app -p 5432; redis-cli -p 6380",
  "Pass `redis-cli -a` the password, or use sshpass -p with care.",
  "docker login --password-stdin; psql --no-password shop; tool --password PASSWORD",
  "git show 368750cee35f; the cache key 368750cee35f; pin to 2024",
  "pass=12 fail=0 OLDPWD=/srv/app2",
  '{"name": "Build Docs", "address": "10.0.0.1", "full_name": "team/app"}',
  "--- PASS: TestFetchV2 (0.00s)",
  "pass_rate: '50%' SECRET_BACKEND=vault password_reset_timeout=3600 CACHE_KEY=9f8e7d6c5b",
  "Send `Authorization: Bearer <token>`. Use the idempotency key 9f8e7d6c5b4a3f2e.",
  "rg -w parseV2Header && nx run-many -p WebApp2024 && pytest -k test_parse_v2_header",
  "Copy it to kim@web.corp.test over ssh, or to root@web.corp.test. Use org/repo@main.yml.",
  "Uploads go in /home/shop/uploads on the server. The route /home/settings needs a login.",
  '{"full_name": "Initech/shop"}',
  "Address 3 review comments by 2026-01-15. first_name: String",
])("leaves alone: %s", (text) => {
  expect(redact(text)).toBe(text);
});

test.each([
  "ssh-keygen -C kim@corp.test",
  "For ssh access, write to kim@corp.test: she has the keys.",
  "https://corp.test/users/kim@corp.test",
])("still finds the address in: %s", (text) => {
  expect(redact(text)).toContain("[email]");
});

test("a row with an e-mail address loses its name and date", () => {
  expect(redact("bad row: Maria Gonzalez,maria@corp.test,1984-03-02")).toBe(
    "bad row: [personal],[email],[personal]",
  );
});

test("a secret that one text gives away goes from the others", () => {
  const [earlier] = redactTogether(["Try Tr0ub4dor.", "redis-cli -a Tr0ub4dor"], []);
  expect(earlier).toBe("Try [secret].");
});

test("a password that is a program's name stays elsewhere", () => {
  const [other] = redactTogether(["Start postgres.", "POSTGRES_PASSWORD=postgres"], []);
  expect(other).toBe("Start postgres.");
});

test("`used` is redacted, but for bullet ids", async () => {
  const raw = { format: "ace", steps: [], used: ["mis-48213907", "db_pw=Tr0ub4dor"] };
  const { used } = await redactTrajectory(raw, { patterns: ["\\d{8}"], cwd: "." });
  expect(used).toEqual(["mis-48213907", "db_pw=[secret]"]);
});

test("a slow pattern is an error that names it, and is not tried again at once", () => {
  expect(() => redact("a".repeat(99), ["(a+)+b"])).toThrow('"(a+)+b"');
  expect(() => redact("quick", ["(a+)+b"])).toThrow("takes too long");
});
