import { useCallback, useEffect, useState } from "react";
import { useEntry, useSession, useStable } from "../app/hooks";
import { useRoute } from "../app/router";
import { showNotice } from "../app/view";
import { type ListQuery, pathOf } from "../store/queries";
import { dataOf, type Entry, entryOf } from "../store/state";

export const MISSING_MESSAGE = "That message was deleted, or you can't see it.";

/** Where the list should scroll to. Each new object causes another scroll, even to the same message. */
interface Aim {
  at?: number | "end";
}

export interface ListView {
  query: ListQuery;
  path: string;
  entry?: Entry<"list">;
  /**
   * This is set once the list has been fetched for this visit. Until then, the entry may be left from an earlier visit.
   */
  aim?: Aim;
  toPresent(): void;
}

/** Opens a list at its end, or at the `sought` message however old that is. */
export function useList(given: ListQuery, sought: number | undefined): ListView {
  const { loader, store } = useSession();
  const query = useStable(given);
  const entry = useEntry(query);
  const visit = useRoute((route) => sought && route.visit);
  const [aim, setAim] = useState<Aim>();

  // biome-ignore lint/correctness/useExhaustiveDependencies: runs for each visit to a message, not when the aim is set
  useEffect(() => {
    const isLoaded = () => dataOf(store.getState(), query)?.messages.some(({ id }) => id === sought);
    if (aim && (!sought || isLoaded())) return setAim(sought ? { at: sought } : aim);
    let current = true;
    loader.load(query, sought ? { around: sought } : "latest").then(() => {
      if (!current) return;
      setAim({ at: sought });
      const missing = sought && isLoaded() === false && !entryOf(store.getState(), query)?.error;
      if (missing) showNotice(MISSING_MESSAGE);
    });
    return () => {
      current = false;
    };
  }, [loader, query, sought, visit]);

  const toPresent = useCallback(async () => {
    if (dataOf(store.getState(), query)?.hasLater) await loader.load(query);
    setAim({ at: "end" });
  }, [loader, store, query]);

  return { query, path: pathOf(query), entry, aim, toPresent };
}
