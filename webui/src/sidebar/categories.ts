import { useEffect, useState } from "react";
import type { Channel } from "../api/types";
import { listen } from "../app/hooks";
import { readStored, writeStored } from "../app/storage";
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

/** A category's name is one line, so the folded ones are stored as lines. */
const readLines = (storageKey: string) => readStored(storageKey)?.split("\n").filter(Boolean) ?? [];

/** Which of a server's categories are folded in this browser. */
export function useFolding(serverId: number) {
  const storageKey = `hearth:folded:${serverId}`;
  const [keys, setKeys] = useState(() => readLines(storageKey));
  useEffect(
    () => listen<StorageEvent>(window, "storage", ({ key }) => key === storageKey && setKeys(readLines(storageKey))),
    [storageKey],
  );
  const toggle = (key: string) => {
    const next = keys.includes(key) ? keys.filter((other) => other !== key) : [...keys, key];
    writeStored(storageKey, next.join("\n"));
    setKeys(next);
  };
  return { isFolded: (key: string) => keys.includes(key), toggle };
}
