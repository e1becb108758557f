// The bundle holds copies of libraries, and their licences ask that the notices go with them.
import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";

const PACKAGE_FOLDER = /.*node_modules\/(?:@[^/]+\/)?[^/]+/;
const TOP_COMMENT = /^(?:\/\/[^\n]*\n)+|^\/\*.*?\*\//s;
const NOTICE_FILE = /^(?:licen[cs]e|notice|copying)(?:-\w+)?(?:\.md|\.txt)?$/i;

/** `paths` are esbuild's inputs, which have forward slashes on every system. */
export function noticesFor(paths) {
  const folderOf = (path) => PACKAGE_FOLDER.exec(path)?.[0];
  const folders = [...new Set(paths.map(folderOf))].filter(Boolean);
  const notices = new Set(
    folders
      .map((folder) =>
        noticeOf(
          folder,
          paths.filter((path) => folderOf(path) === folder),
        ),
      )
      .sort(),
  );
  const opening = "The files in this folder hold code from these packages.";
  return `${[opening, ...notices].join(`\n\n${"=".repeat(80)}\n`)}\n`;
}

function noticeOf(folder, bundled) {
  const read = (path) => readFileSync(join(folder, path), "utf8").trim();
  const { name, version, license, author } = JSON.parse(read("package.json"));
  if (!license) throw new Error(`${name} names no licence, so it cannot be bundled.`);
  // A package may hold another's code, with its notice, in a folder below.
  const texts = readdirSync(folder, { recursive: true })
    .filter((path) => NOTICE_FILE.test(basename(path)) && !path.includes("node_modules"))
    .sort()
    .map(read);
  if (texts.length === 0) texts.push(...bundled.flatMap(noticeAtTop));
  const credit = author ? `, by ${author.name ?? author}` : "";
  return [`${name} ${version} (${license})${credit}`, ...new Set(texts)].join("\n\n");
}

function noticeAtTop(path) {
  const comment = TOP_COMMENT.exec(readFileSync(path, "utf8"))?.[0] ?? "";
  return /copyright/i.test(comment) ? [comment.trim()] : [];
}
