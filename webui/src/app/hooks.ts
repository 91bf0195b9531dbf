import { createContext, use, useCallback, useEffect, useMemo, useSyncExternalStore } from "react";
import { ME, pathOf, type Query, SERVERS } from "../store/queries";
import type { Session } from "../store/session";
import { dataOf, type Entry, entryOf, type State } from "../store/state";
import { useFeedCovered } from "./view";

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = use(SessionContext);
  if (!session) throw new Error("There is no session outside the signed-in screen.");
  return session;
}

export function useStore<T>(select: (state: State) => T): T {
  const { store } = useSession();
  return useSyncExternalStore(store.subscribe, () => select(store.getState()));
}

export const useMe = () => useSession().store.getState().me;

/** Like `useMe`, but with a display name that is kept live. */
export function useNamedMe() {
  const me = useMe();
  return useData(ME) ?? me;
}

export const useServer = (serverId: number | null | undefined) =>
  useStore((state) => dataOf(state, SERVERS)?.find(({ id }) => id === serverId));

/** Returns the same query object on every render, until the query's path changes. */
export function useStable<Q extends Query | null>(query: Q): Q {
  // biome-ignore lint/correctness/useExhaustiveDependencies: the path identifies the query
  return useMemo(() => query, [query && pathOf(query)]);
}

/** A query's entry, kept live for as long as the component is on screen. */
export function useEntry<Q extends Query>(given: Q | null): Entry<Q["kind"]> | undefined {
  const query = useWatched(given);
  return useStore((state) => (query ? entryOf(state, query) : undefined));
}

export function useData<Q extends Query>(given: Q | null): Entry<Q["kind"]>["value"] {
  const query = useWatched(given);
  return useStore((state) => (query ? entryOf(state, query)?.value : undefined));
}

function useWatched<Q extends Query | null>(given: Q): Q {
  const { loader } = useSession();
  const query = useStable(given);
  useEffect(() => (query ? loader.watch(query) : undefined), [loader, query]);
  return query;
}

export function useMedia(condition: string): boolean {
  const media = useMemo(() => matchMedia(condition), [condition]);
  const subscribe = useCallback((notify: () => void) => listen(media, "change", notify), [media]);
  return useSyncExternalStore(subscribe, () => media.matches);
}

const onVisibilityChange = (notify: () => void) => listen(document, "visibilitychange", notify);

const isTabVisible = () => document.visibilityState === "visible";
export const useTabVisible = () => useSyncExternalStore(onVisibilityChange, isTabVisible);

/** Whether the person can see the open feed: the tab is visible, and no panel, thread or drawer covers the list. */
export function useFeedShown(): boolean {
  const covered = useFeedCovered();
  return useTabVisible() && !covered;
}

export function listen<E extends Event>(target: EventTarget, type: string, handler: (event: E) => void): () => void {
  target.addEventListener(type, handler as EventListener);
  return () => target.removeEventListener(type, handler as EventListener);
}
