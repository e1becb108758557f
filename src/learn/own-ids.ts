import { idPrefixOf } from "../playbook/shared-ids.js";
import type { Trajectory } from "../trajectory/trajectory.js";
import { citedIds } from "./run-to-reflect.js";

/** In a prompt of several playbooks, an id may have had this playbook's name in front. */
export function withOwnIds(trajectory: Trajectory, playbook: string): Trajectory {
  const prefix = idPrefixOf(playbook);
  const { shown, withheld, used, steps } = trajectory;
  const hasPrefix = (id: string): boolean => id.startsWith(prefix);
  const isMentioned =
    [shown, withheld, used].some((ids) => ids?.some(hasPrefix)) ||
    steps.some((step) => step.type === "message" && step.text.includes(prefix));
  if (!isMentioned) return trajectory;
  const own = (id: string): string => (hasPrefix(id) ? id.slice(prefix.length) : id);
  return {
    ...trajectory,
    ...(shown && { shown: shown.map(own) }),
    ...(withheld && { withheld: withheld.map(own) }),
    used: [...new Set([...(used ?? []), ...citedIds(trajectory).filter(hasPrefix)].map(own))],
  };
}
