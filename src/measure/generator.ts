import * as z from "zod";
import { ask, type ReplyKind } from "../model/ask.js";
import type { Model } from "../model/model.js";
import { bareId } from "../playbook/bullet.js";
import type { Agent } from "./attempt.js";
import { answerText, parseKeepingDigits } from "./json-answers.js";

const accepted = z.object({
  reasoning: z.string().catch(""),
  used: z.array(z.string()).catch([]),
  answer: z.json(),
});

export const GENERATION = {
  name: "generation",
  asked: z
    // The answer comes straight after the working, or a small model loses the thread.
    .object({
      reasoning: z.string(),
      // Held to a string, a small model that meant to write a number writes rubbish around it.
      answer: z.union([z.number(), z.string()]),
      used: z.array(z.string()),
    })
    .meta({ title: "The Generator's reply" }),
  accepted,
  parse: parseKeepingDigits,
  fromProse: (text) => {
    const label = [...text.matchAll(/^\W{0,4}(?:final )?answer\W{0,2}:\**/gim)].at(-1);
    return {
      reasoning: text.slice(0, label?.index ?? 0),
      used: [],
      answer: text.slice(label ? label.index + label[0].length : 0),
    };
  },
} satisfies ReplyKind<z.infer<typeof accepted>>;

const PROMPT = `You are the Generator. Do the task that you are given.

Reply with one JSON object and nothing else. It has three keys:
- "reasoning": work the task out in full, with each calculation, until you reach the result.
- "answer": that result alone, in the form that the task asks for.
- "used": the ids of any lessons that you relied on, or [].`;

/**
 * Asks a model. The playbook is in the system prompt, so a provider caches it from task to task.
 */
export function modelAgent(model: Model): Agent {
  return async ({ task, playbook, reflection, repeat }) => {
    const retry = reflection
      ? `\n\nYour last answer was wrong. A review found:\n${reflection}`
      : "";
    const reply = await ask(model, GENERATION, {
      system: `${PROMPT}\n\n${playbook}`.trim(),
      user: task.question + retry,
      ...(repeat ? { repeat } : {}),
    });
    const output = answerText(reply.answer).trim();
    const text = `${reply.reasoning.trim()}\nAnswer: ${output}`.trim();
    return {
      output,
      trajectory: {
        format: "ace",
        steps: [{ type: "message", role: "assistant", text }],
        used: reply.used.map(bareId),
      },
    };
  };
}
