import { AceError } from "../errors.js";
import { LIMITS, overSize } from "../limits.js";
import { hashOfList } from "../text/hash.js";
import { endOfObject, isObject, type JsonObject } from "../text/json.js";
import { clip, oneLine } from "../text/plain.js";
import { type Bytes, readLines } from "../trajectory/lines.js";
import { csvRows, type Row } from "./csv-rows.js";
import { parseKeepingDigits } from "./json-answers.js";

export interface ParsedTask {
  /** Its own `id` field, or its place in the file, from 1. */
  id: string;
  question: string;
  answer?: string;
  /** What an agent is given: every field but the answer. */
  open: JsonObject & { question: string };
  /** What a scorer is given. */
  whole: JsonObject & { question: string };
}

export interface TaskSet {
  name: string;
  /** Tells apart files with one name. */
  place?: string;
  digest: string;
  tasks: ParsedTask[];
}

export interface Fields {
  questionField?: string;
  answerField?: string;
}

/** Reads JSONL, a JSON array or CSV, which it tells apart by the content. */
export async function readTasks(bytes: Bytes, name: string, fields: Fields): Promise<TaskSet> {
  let text = "";
  for await (const lines of readLines(bytes, name)) {
    if (lines.length > 0) text += `${lines.join("\n")}\n`;
    if (text.length > LIMITS.documentSize) throw overSize(name, LIMITS.documentSize);
  }
  const { questionField = "question", answerField = "answer" } = fields;
  const wanted = { question: questionField.toLowerCase(), answer: answerField.toLowerCase() };
  // A title such as "[Draft] Tasks" opens no array.
  const isJson = /^\s*(?:\{|\[(?!\p{L}))/u.test(text);
  const rows = isJson ? jsonRows(text, name) : await csvRows(text, name, wanted);
  return taskSetOf(rows, name, fields);
}

export function taskSetOf(rows: readonly Row[], name: string, fields: Fields): TaskSet {
  if (rows.length === 0) throw new AceError("bad-input", `${name} holds no task.`);
  const tasks = rows.map((row, at) => taskOf(row, at, fields));
  if (fields.answerField && tasks.every(({ answer }) => answer === undefined)) {
    throw missingField(rows[0] as Row, fields.answerField, "--answer-field");
  }
  return { name, digest: hashOfList(tasks.map(({ whole }) => JSON.stringify(whole))), tasks };
}

function taskOf(row: Row, at: number, { questionField, answerField }: Fields): ParsedTask {
  const { fields } = row;
  const keysFor = (name: string): string[] =>
    Object.keys(fields).filter((key) => key.trim().toLowerCase() === name.trim().toLowerCase());
  const field = (name: string): unknown => {
    const key = Object.hasOwn(fields, name) ? name : keysFor(name)[0];
    return key === undefined ? undefined : fields[key];
  };
  const question = asText(field(questionField ?? "question"));
  if (!question && keysFor(questionField ?? "question").length > 0)
    throw new AceError(
      "bad-input",
      `${row.where}: this task's question is empty. Fill it in, or delete the row.`,
    );
  if (!question) throw missingField(row, questionField ?? "question", "--question-field");
  const hidden = [...keysFor(answerField ?? "answer"), ...keysFor("answer")];
  const given = field(answerField ?? "answer");
  const answer = asText(given);
  const shown = Object.entries(fields).filter(([key]) => !hidden.includes(key));
  return {
    id: clip(oneLine(asText(field("id")) ?? String(at + 1)), 80),
    question,
    answer,
    open: { ...Object.fromEntries(shown), question },
    whole: { ...fields, question, answer: answer === undefined ? undefined : given },
  };
}

function asText(value: unknown): string | undefined {
  if (value === undefined || value === null) return undefined;
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.trim() ? text : undefined;
}

function missingField({ fields, where }: Row, name: string, flag: string): AceError {
  const names = clip(oneLine(Object.keys(fields).join(", ")), 200) || "none";
  return new AceError(
    "bad-input",
    `${where}: this task has no "${name}". Its fields are: ${names}. ${flag} names another.`,
  );
}

function jsonRows(text: string, name: string): Row[] {
  const rows: Row[] = [];
  const next = /[^\s,[\]]/g;
  let [line, counted] = [1, 0];
  for (let found = next.exec(text); found; found = next.exec(text)) {
    for (; counted < found.index; counted++) if (text[counted] === "\n") line++;
    const end = found[0] === "{" ? endOfObject(text, found.index) : -1;
    const fields = end < 0 ? undefined : parseKeepingDigits(text.slice(found.index, end));
    const where = `${name}:${line}`;
    if (!isObject(fields)) {
      throw new AceError("bad-input", `${where}: a task must be a whole JSON object.`);
    }
    rows.push({ fields, where });
    next.lastIndex = end;
  }
  if (rows.length === 1 && isWholeTable((rows[0] as Row).fields))
    throw new AceError(
      "bad-input",
      `${name} holds a whole table in one object. Save one object for each task, as pandas does with to_json(orient="records").`,
    );
  return rows;
}

/** By default pandas saves an object of columns, which would pass for one task. */
function isWholeTable(fields: JsonObject): boolean {
  if (Array.isArray(fields.data) && ("columns" in fields || "schema" in fields))
    return !("question" in fields);
  const labels = Object.values(fields).map((value) =>
    isObject(value) ? Object.keys(value).join() : "",
  );
  const [first = ""] = labels;
  const isIndex = labels.length > 1 ? first !== "" : /^\d/.test(first);
  return isIndex && labels.every((each) => each === first);
}
