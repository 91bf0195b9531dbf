import { useCallback, useEffect, useState } from "react";
import { useEntry, useSession, useStable } from "../app/hooks";
import { useRoute } from "../app/router";
import { type FeedQuery, pathOf } from "../store/queries";
import { dataOf, type Entry } from "../store/state";

/** Where the log should scroll to. A new object asks again. */
export interface Aim {
  at?: number | "end";
}

export interface FeedView {
  query: FeedQuery;
  path: string;
  entry?: Entry<"feed">;
  /** Set once the feed has been fetched for this visit; until then it may be one kept from the last. */
  aim?: Aim;
  toPresent(): void;
}

/** Opens a feed at its end, or at the `sought` message however old that is. */
export function useFeed(given: FeedQuery, sought: number | undefined): FeedView {
  const { loader, store } = useSession();
  const query = useStable(given);
  const entry = useEntry(query);
  const visit = useRoute((route) => sought && route.visit);
  const [aim, setAim] = useState<Aim>();

  // biome-ignore lint/correctness/useExhaustiveDependencies: runs for each visit to a message, not when the aim is set
  useEffect(() => {
    const loaded = dataOf(store.getState(), query)?.messages.some(({ id }) => id === sought);
    if (aim && (!sought || loaded)) return setAim(sought ? { at: sought } : aim);
    let current = true;
    loader.load(query, sought ? { around: sought } : "latest").then(() => current && setAim({ at: sought }));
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
