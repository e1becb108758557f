import { AceError } from "../errors.js";
import type { JsonObject } from "../text/json.js";

/** A row, and where to tell a person to look for it. */
export interface Row {
  fields: JsonObject;
  where: string;
}

/** The names of the two columns that make a task, in lower case. */
interface Wanted {
  question: string;
  answer: string;
}

// Spreadsheets in much of Europe save with semicolons.
const DELIMITERS = [",", ";", "\t", "|"];
const MOST_TITLE_LINES = 50;
const SPREADSHEET_ERROR = /^#(?:N\/A|REF!|VALUE!|DIV\/0!|NAME\?|NUM!|NULL!|SPILL!)$/;

/** Reads a table as pandas and spreadsheets save one. */
export async function csvRows(text: string, name: string, wanted: Wanted): Promise<Row[]> {
  const lines = text.split("\n");
  const { at, delimiter } = findHeader(lines.slice(0, MOST_TITLE_LINES), wanted);
  // Titles become empty lines, so that every later line keeps its number.
  const table = lines.fill("", 0, at).join("\n");
  const [header, ...records] = await recordsIn(table, delimiter, name);
  if (!header) return [];
  const columns = columnNames(header, wanted);
  const rows = records.flatMap(({ cells, where }) => {
    if (cells.slice(columns.length).some(Boolean))
      throw new AceError(
        "bad-input",
        `${name} is not JSONL or valid CSV. There are more cells than columns on line ${where.slice(name.length + 1)}. Put quotes around a cell that holds ${JSON.stringify(delimiter)}.`,
      );
    // A column with no name is pandas's index, or notes in the margin.
    const named = cells.flatMap((cell, place) =>
      columns[place] ? [{ column: columns[place], cell, title: header.cells[place] }] : [],
    );
    // Files that were joined repeat their header.
    if (named.every(({ cell }) => !cell) || named.every(({ cell, title }) => cell === title))
      return [];
    return [{ fields: Object.fromEntries(named.map(({ column, cell }) => [column, cell])), where }];
  });
  const answers = columns.find((column) => column.toLowerCase() === wanted.answer);
  if (answers) checkAnswers(rows, answers, delimiter);
  return rows;
}

/** The header is the line that names the question's column. With none, it is the first line. */
function findHeader(lines: readonly string[], wanted: Wanted): { at: number; delimiter: string } {
  const first = lines.findIndex((line) => line.trim());
  const declared = /^\s*"?sep=(.)/i.exec(lines[first] ?? "")?.[1];
  const start = Math.max(0, declared ? first + 1 : first);
  const delimiters = declared ? [declared] : DELIMITERS;
  const cellsOf = (line: string, delimiter: string): string[] =>
    line
      .split(delimiter)
      .map((cell) => cell.replaceAll('"', "").trim().toLowerCase())
      .filter(Boolean);
  const likeliest = (line: string): string[] =>
    delimiters.toSorted((a, b) => line.split(b).length - line.split(a).length);
  for (const [at, line] of lines.entries()) {
    const delimiter = likeliest(line).find((each) => {
      const cells = cellsOf(line, each);
      if (at < start || !cells.includes(wanted.question)) return false;
      // Under a row that is as wide, the word may be a value.
      const isTitle = (above: string): boolean =>
        cellsOf(above, each).length < Math.max(2, cells.length);
      return cells.includes(wanted.answer) || lines.slice(start, at).every(isTitle);
    });
    if (delimiter) return { at, delimiter };
  }
  return { at: start, delimiter: likeliest(lines[start] ?? "")[0] ?? "," };
}

interface Cells {
  cells: string[];
  where: string;
}

async function recordsIn(table: string, delimiter: string, name: string): Promise<Cells[]> {
  const { parse, CsvError } = await import("csv-parse/sync");
  const records: Cells[] = [];
  try {
    parse(table, {
      delimiter,
      trim: true,
      relax_quotes: true,
      relax_column_count: true,
      skip_empty_lines: true,
      skip_records_with_empty_values: true,
      on_record: (cells, { lines }) => {
        records.push({ cells, where: `${name}:${lines}` });
        return null;
      },
    });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    throw new AceError("bad-input", `${name} is not JSONL or valid CSV. ${error.message}.`);
  }
  return records;
}

/** A repeated name is numbered as pandas does it, unless a task depends on which one is meant. */
function columnNames({ cells, where }: Cells, wanted: Wanted): string[] {
  const seen = new Map<string, number>();
  return cells.map((cell) => {
    const title = cell.trim();
    const key = title.toLowerCase();
    const isNeeded = [wanted.question, wanted.answer, "answer"].includes(key);
    const before = seen.get(isNeeded ? key : title) ?? 0;
    seen.set(isNeeded ? key : title, before + 1);
    if (!title || before === 0) return title;
    if (!isNeeded) return `${title}.${before}`;
    throw new AceError("bad-input", `${where}: two columns are named "${title}". Rename one.`);
  });
}

/** Refuses an answer that would mark a right reply as wrong. */
function checkAnswers(rows: readonly Row[], column: string, delimiter: string): void {
  const answerOf = ({ fields }: Row): string => String(fields[column] ?? "");
  // Where cells are parted by semicolons, a comma is most often the decimal mark.
  const hasDecimalComma = rows.some((row) => /^-?\d+,\d+$/.test(answerOf(row)));
  for (const row of rows) {
    const answer = answerOf(row);
    if (SPREADSHEET_ERROR.test(answer))
      throw new AceError(
        "bad-input",
        `${row.where}: the answer is ${answer}, a spreadsheet's error. Mend its formula.`,
      );
    if (delimiter === ";" && hasDecimalComma && /^-?[1-9]\d{0,2}[,.]\d{3}$/.test(answer))
      throw new AceError(
        "bad-input",
        `${row.where}: in a file with semicolons, the answer ${answer} could be a decimal or a whole number. Write ${answer}0 or ${answer.replace(/[,.]/, "")}.`,
      );
  }
}
