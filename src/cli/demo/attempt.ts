import type { TrajectoryInput } from "../../trajectory/schema.js";
import { type Parcel, quote, requestFor } from "./courier.js";

export interface ParcelTask {
  question: string;
  parcel: Parcel;
}

/**
 * The demo's scripted agent. It calls the tool once, and gets an argument right only if a bullet
 * names that argument and its form.
 */
export function attempt({ question, parcel }: ParcelTask, playbook: string): TrajectoryInput {
  const used: string[] = [];
  const wasTold = (advice: RegExp, matters: boolean): boolean => {
    const line = playbook.split("\n").find((each) => advice.test(each));
    const id = /^\[(.*?)\]/.exec(line ?? "")?.[1];
    if (id && matters) used.push(id);
    return id !== undefined;
  };
  const input = requestFor(parcel, {
    weight: wasTold(/weight.*grams/i, true),
    country: wasTold(/country.*two-letter/i, parcel.country.length > 2),
    pickup: wasTold(/pickup.*YYYY-MM-DD/i, parcel.pickup !== undefined),
    insured: wasTold(/insured.*cents/i, parcel.insuredDollars !== undefined),
  });
  const result = quote(input);
  const failed = "error" in result;
  return {
    task: question,
    steps: [
      { type: "tool", name: "quote", input, output: failed ? result.error : result.price, failed },
      { type: "message", text: failed ? "I could not get a price." : result.price },
    ],
    // A call that was turned away over another argument says nothing of the advice.
    used: failed ? [] : used,
  };
}
