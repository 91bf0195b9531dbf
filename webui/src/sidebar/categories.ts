import type { Channel } from "../api/types";
import { useStored } from "../app/useStored";
import { folded } from "../store/matching";

interface Category {
  /** The same for every way of writing its name. It is empty for the channels that have no category. */
  key: string;
  /** As its first channel writes it. */
  name: string | null;
  channels: Channel[];
}

/** The channels without a category come first, and then each category in the order of its oldest channel. */
export function byCategory(channels: Channel[]): Category[] {
  const categories = new Map<string, Category>([["", { key: "", name: null, channels: [] }]]);
  for (const channel of channels) {
    const key = folded(channel.category ?? "");
    const category = categories.get(key) ?? { key, name: channel.category, channels: [] };
    category.channels.push(channel);
    categories.set(key, category);
  }
  return [...categories.values()];
}

/** Which of a server's categories are folded in this browser. A name is one line, so they are stored as lines. */
export function useFolding(serverId: number) {
  const [lines, store] = useStored(`hearth:folded:${serverId}`);
  const keys = lines.split("\n").filter(Boolean);
  const toggle = (key: string) =>
    store((keys.includes(key) ? keys.filter((other) => other !== key) : [...keys, key]).join("\n"));
  return { isFolded: (key: string) => keys.includes(key), toggle };
}
