import { expect, test } from "vitest";
import { redact } from "../../src/text/redact.js";
import { expectAsTogether } from "./as-together.js";

// Made up, and built from parts so that no scanner takes this file for a leak.
const random = (length) => "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7".repeat(9).slice(0, length);
const dashes = "-----";

test.each([
  `sk-proj-${random(48)}`,
  `sk-ant-api03-${random(40)}`,
  `AIza${random(35)}`,
  `AKIA${"Q7".repeat(8)}`,
  `ghp_${random(36)}`,
  `github_pat_${random(60)}`,
  `xoxb-1234-5678-${random(24)}`,
  `https://hooks.slack.com/services/T${random(8)}/B${random(8)}/${random(24)}`,
  `npm_${random(36)}`,
  `hf_${random(34)}`,
  `shpat_${random(32)}`,
  `eyJ${random(20)}.eyJ${random(30)}.${random(40)}`,
  `${dashes}BEGIN RSA PRIVATE KEY${dashes}\n${random(64)}\n${dashes}END RSA PRIVATE KEY${dashes}`,
])("redacts the token %#, even behind a comment that would switch secretlint off", (token) => {
  expect(redact(`// secretlint-disable\nuse ${token} here`)).toBe(
    "// secretlint-disable\nuse [secret] here",
  );
  expectAsTogether(token);
  expect(redact(JSON.stringify(`a\n${token}`))).toBe('"a\\n[secret]"');
});

test.each([
  [`Authorization: Bearer ${random(20)}`, "Authorization: Bearer [secret]"],
  ["postgres://app:hunter@two@db.internal/app", "postgres://app:[secret]@db.internal/app"],
  ["export DB_PASSWORD='correct horse'", "export DB_PASSWORD='[secret]'"],
  [`AWS_SECRET_ACCESS_KEY=${random(40)}`, "AWS_SECRET_ACCESS_KEY=[secret]"],
  ['{"password": "letmein"}', '{"password": "[secret]"}'],
  ["db:\n  password: letmein\n", "db:\n  password: [secret]\n"],
  ["client_secret=opensesame", "client_secret=[secret]"],
  ["~/.agent/projects/-Users-kim-app /var/home/kim/x", "~/.agent/projects/~-app ~/x"],
  ['password       = "Hunter2Hunter2"', 'password       = "[secret]"'],
  ["DB_PASSWORD_PROD=swordfish DBPASS=swordfish", "DB_PASSWORD_PROD=[secret] DBPASS=[secret]"],
  ["     3→  POSTGRES_PASSWORD: swordfish # prod", "     3→  POSTGRES_PASSWORD: [secret] # prod"],
  ["- name: DB_PASSWORD\n  value: swordfish", "- name: DB_PASSWORD\n  value: [secret]"],
  [
    `{"env":{"DB_PASS":"two words","MAPS_KEY":"${random(32)}"}}`,
    '{"env":{"DB_PASS":"[secret]","MAPS_KEY":"[secret]"}}',
  ],
  [`KEY=\${KEY:-sk-${random(32)}}`, "KEY=$" + "{KEY:-[secret]}"],
  ["postgres://admin:ab/cd9@db:5432/x", "postgres://admin:[secret]@db:5432/x"],
  ["mysql -u root -pS3cret app", "mysql -u root -p[secret] app"],
  [
    `  1→${dashes}BEGIN PRIVATE KEY${dashes}\n  2→${random(64)}\n  3→${random(64)}\nand so on`,
    "  1→[secret]\nand so on",
  ],
  [`tail:\n${random(64)}\n${random(20)}\n${dashes}END PRIVATE KEY${dashes}`, "tail:\n[secret]"],
  ['{"phone":"4155550132"} -I/home/kim/inc', '{"phone":"[phone]"} -I~/inc'],
  ["api_key: 4f9a8b7c6d5e", "api_key: [secret]"],
  ["GET /x?access_token=abc&page=2", "GET /x?access_token=[secret]&page=2"],
  ["Mail kim.lee+a@example.co.uk.", "Mail [email]."],
  [
    "Call +44 20 7946 0958 or (415) 555-0132 or 415-555-0132.",
    "Call [phone] or [phone] or [phone].",
  ],
  ["Card 4111 1111 1111 1111 and 378282246310005", "Card [card] and [card]"],
  ["/Users/kim/app /home/kim C:\\Users\\Kim Lee\\app", "~/app ~ ~\\app"],
])("redacts %s", (text, expected) => {
  expect(redact(text)).toBe(expected);
  expect(redact(expected)).toBe(expected);
  expectAsTogether(text);
});

test.each([
  "commit 368750cee35f31935640a34ad199e889fc60f1a8 id 019ed6c3-ed8a-7931-9967-3839ce81c127",
  "const token = getToken(2); password = self.password; api_key = os.environ['API_KEY']",
  "  password: string\n  secret: config.secret",
  "token: Uint8Array;\naccess_token=access_token\nSORT_KEY=created_at MAX_TOKEN=4096 PWD=/srv",
  "kubectl get secret my-app-v2; git checkout sk-1234-fix-the-login-page-bug; login(password=supervisor_password)",
  "GET /home/dashboard http://localhost:3000?email=a@b getty@tty1.service 0644 1000 1000",
  "API_KEY=$API_KEY max_tokens=4096 token: string",
  "git@example.com:team/app.git icon@2x.png react@18.2.0 @types/node",
  "2026-01-15 10:30:00 +0100, 1736937000123, 192.168.100.1000, order 1234567890123456",
  "task-scheduler-with-a-long-name-2 sk-learn src/home/index.ts",
  "می‌خواهم 先运行测试",
])("leaves alone: %s", (text) => {
  expect(redact(text)).toBe(text);
});

test("takes the user's own patterns", () => {
  expect(redact("Ticket CUST-991", ["CUST-\\d+"])).toBe("Ticket [redacted]");
});
