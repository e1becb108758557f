import { expect, test } from "vitest";
import { readTasks } from "../../src/measure/tasks.js";

const read = async (text) => (await readTasks([Buffer.from(text)], "t", {})).tasks;

test.each([
  ["an index", ",question,answer\n0,Why?,7\n"],
  ["two indexes and an empty row", ",,question,answer\na,0,Why?,7\na,1,,\n"],
  ["empty columns", "question,answer,,\nWhy?,7,,,\n"],
  ["a sep line", "sep=;\nquestion;answer\nWhy?;7\n"],
  ["a quoted sep line", '"sep=|"\r\nquestion|answer\r\nWhy?|7\r\n'],
  ["titles", '[Draft] Tasks, May, "v2\n;\nquestion;answer\nWhy?;7\n'],
  ["a repeated header", "question,answer\nWhy?,7\nquestion,answer\n"],
])("a table with %s gives its one task", async (_, text) => {
  expect((await read(text)).map(({ id, open, answer }) => ({ id, open, answer }))).toEqual([
    { id: "1", open: { question: "Why?" }, answer: "7" },
  ]);
});

test.each([",question,gold\n0,Why?,7", '{"":0,"question":"Why?"}'])(
  "a field with no name is not the answer in %j",
  async (text) => {
    expect((await read(text))[0].answer).toBeUndefined();
  },
);

test("other repeated columns are numbered", async () => {
  const [task] = await read("question,note,note\nWhy?,a,b");
  expect(task.open).toEqual({ question: "Why?", note: "a", "note.1": "b" });
});

test.each([
  ["question,answer,Answer\nWhy?,7,8", 't:1: two columns are named "Answer"'],
  [",prompt,answer\n0,Why?,7", "Its fields are: prompt, answer. --question-field"],
  ["kind,prompt\nquestion,Why?\nquestion,How?", "Its fields are: kind, prompt."],
  ["Title\n\nquestion,answer\nWhy?,1,200", "more cells than columns on line 4"],
  ["question,answer\nWhy?,7\n,8", "t:3: this task's question is empty"],
  ["question,answer\nWhy?,#DIV/0!", "t:2: the answer is #DIV/0!"],
  ["question;answer\nWhy?;1,250", "Write 1,2500 or 1250"],
  ['{"question":{"0":"Why?"},"answer":{"0":7}}', 'orient="records"'],
  ['{"columns":["question"],"data":[["Why?"]]}', 'orient="records"'],
])("%j is refused, with the cause", async (text, message) => {
  await expect(read(text)).rejects.toThrow(message);
});
