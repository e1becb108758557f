import * as z from "zod";
import type { ReplyKind } from "../model/ask.js";

// A reply that a person would understand is accepted: a small model drops a field or quotes a
// number.
const looseText = z.string().catch("");
const optionalText = z.string().nullable().catch(null);

export const REFLECTION = {
  name: "reflection",
  asked: z
    .object({
      diagnosis: z.string(),
      // Asked for after the lesson, a small model's quote is a paraphrase of the lesson.
      lessons: z.array(z.object({ evidence: z.string(), text: z.string(), section: z.string() })),
      votes: z.array(
        z.object({ id: z.string(), vote: z.enum(["helpful", "harmful", "misapplied"]) }),
      ),
    })
    .meta({ title: "The Reflector's reply" }),
  accepted: z.object({
    diagnosis: looseText,
    lessons: z.array(z.object({ text: z.string(), section: looseText, evidence: looseText })),
    votes: z.array(z.object({ id: looseText, vote: looseText })).nullish(),
  }),
} satisfies ReplyKind<unknown>;

export const LESSONS = {
  name: "lessons",
  asked: z
    .object({
      lessons: z.array(
        z.object({
          quotes: z.array(z.object({ from: z.string(), quote: z.string() })),
          text: z.string(),
          section: z.string(),
        }),
      ),
    })
    .meta({ title: "The Reflector's reply, for runs that are read together" }),
  accepted: z.object({
    lessons: z.array(
      z.object({
        quotes: z.array(z.object({ from: looseText, quote: looseText })).catch([]),
        text: z.string(),
        section: looseText,
      }),
    ),
  }),
} satisfies ReplyKind<unknown>;

export type CitingLesson = z.infer<typeof LESSONS.accepted>["lessons"][number];

export const CURATION = {
  name: "curation",
  asked: z
    .object({
      reasoning: z.string(),
      ops: z.array(
        z.object({
          lesson: z.int(),
          op: z.enum(["add", "update", "duplicate", "remove", "skip"]),
          id: z.string().nullable(),
          section: z.string().nullable(),
          text: z.string().nullable(),
        }),
      ),
    })
    .meta({ title: "The Curator's reply" }),
  accepted: z.object({
    ops: z.array(
      z.object({
        lesson: z.coerce.number().catch(0),
        op: looseText,
        // It may be another lesson's number.
        id: z.union([z.number().transform(String), optionalText]),
        section: optionalText,
        text: optionalText,
      }),
    ),
  }),
} satisfies ReplyKind<unknown>;

export type CuratorOp = z.infer<typeof CURATION.accepted>["ops"][number];
