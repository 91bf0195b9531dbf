import { asRefusal, type Reader } from "../api/http";
import { fetchEntry } from "./fetching";
import { type MessageList, type Part, pathOf, type Query } from "./queries";
import type { Entry } from "./state";
import type { Store } from "./store";

/**
 * The shelf holds entries that nobody watches any more. They still follow events, so that going back to one is instant.
 */
const SHELF_SIZE = 16;
const RETRY_MS = 2000;
/** An entry is refetched at most once in this time, however many events outdate it. */
const REFETCH_GAP_MS = 200;

function isWorthShelving({ query, value, error, fetch, dueWithin }: Entry): boolean {
  if (!value || error || fetch || dueWithin) return false;
  if (query.kind === "list") return !(value as MessageList).hasLater;
  return query.kind === "roles" || (query.kind === "members" && !query.prefix && !query.search);
}

/** Does the fetches that the reducer asks for, and forgets entries that nobody watches. */
export class Loader {
  private readonly watchers = new Map<string, number>();
  private readonly shelf = new Set<string>();
  private readonly started = new Map<string, { id: number; at: number }>();
  private readonly delayed = new Map<string, { within: number; timer: ReturnType<typeof setTimeout> }>();
  readonly stop: () => void;

  constructor(
    private readonly store: Store,
    private readonly reader: Reader,
    private readonly onUnauthorized: () => void,
  ) {
    const unsubscribe = store.subscribe(() => queueMicrotask(() => this.startFetches()));
    this.stop = () => {
      unsubscribe();
      this.watchers.clear();
      for (const path of this.delayed.keys()) this.cancelDelayed(path);
    };
  }

  /** Keeps a query's data in the store until the returned function is called. */
  watch(query: Query): () => void {
    const path = pathOf(query);
    this.watchers.set(path, (this.watchers.get(path) ?? 0) + 1);
    this.shelf.delete(path);
    const entry = this.entry(path);
    if (!entry || entry.error) this.store.dispatch({ type: "wanted", query, part: "again" });
    return () => this.release(path);
  }

  /** Fetches part of a watched query, and resolves once the store has an answer at least that new. */
  load(query: Query, part: Part = "latest"): Promise<void> {
    const path = pathOf(query);
    this.store.dispatch({ type: "wanted", query, part });
    return new Promise((resolve) => {
      const unsubscribe = this.store.subscribe(({ entries }) => {
        if (entries[path]?.fetch) return;
        unsubscribe();
        resolve();
      });
    });
  }

  private entry(path: string): Entry | undefined {
    return this.store.getState().entries[path];
  }

  private release(path: string): void {
    const remaining = (this.watchers.get(path) ?? 0) - 1;
    if (remaining > 0) return void this.watchers.set(path, remaining);
    this.watchers.delete(path);
    const entry = this.entry(path);
    if (!entry || !isWorthShelving(entry)) return void this.drop(path);
    this.shelf.add(path);
    this.store.dispatch({ type: "shelved", path });
    for (const oldest of [...this.shelf].slice(0, -SHELF_SIZE)) this.drop(oldest);
  }

  private drop(path: string): void {
    this.shelf.delete(path);
    this.started.delete(path);
    this.cancelDelayed(path);
    this.store.dispatch({ type: "dropped", path });
  }

  private startFetches(): void {
    for (const [path, { query, fetch, dueWithin }] of Object.entries(this.store.getState().entries)) {
      if ((fetch || dueWithin) && !this.watchers.has(path)) {
        this.drop(path);
        continue;
      }
      if (dueWithin) this.delay(path, query, dueWithin);
      else this.cancelDelayed(path);
      const previous = this.started.get(path);
      if (!fetch || previous?.id === fetch.id) continue;
      const now = Date.now();
      const at = fetch.part === "again" && previous ? Math.max(now, previous.at + REFETCH_GAP_MS) : now;
      this.started.set(path, { id: fetch.id, at });
      if (at > now) setTimeout(() => this.fetch(path, fetch.id), at - now);
      else void this.fetch(path, fetch.id);
    }
  }

  /** Refetches at a random moment within the time given. Later events can shorten that time, but never put it off. */
  private delay(path: string, query: Query, within: number): void {
    if (this.delayed.get(path)?.within === within) return;
    this.cancelDelayed(path);
    const refetch = () => {
      this.delayed.delete(path);
      this.store.dispatch({ type: "wanted", query, part: "again" });
    };
    this.delayed.set(path, { within, timer: setTimeout(refetch, within * Math.random()) });
  }

  private cancelDelayed(path: string): void {
    clearTimeout(this.delayed.get(path)?.timer);
    this.delayed.delete(path);
  }

  private async fetch(path: string, id: number): Promise<void> {
    const entry = this.entry(path);
    if (entry?.fetch?.id !== id) return;
    const { part } = entry.fetch;
    try {
      this.store.dispatch({ type: "fetched", path, id, snapshot: await fetchEntry(this.reader, entry, part) });
    } catch (thrown) {
      const error = asRefusal(thrown);
      if (error.status === 401) return this.onUnauthorized();
      this.store.dispatch({ type: "fetchFailed", path, id, error });
      if (!error.transient) return;
      setTimeout(
        () => {
          const failed = this.entry(path);
          if (failed?.error === error && !failed.fetch)
            this.store.dispatch({ type: "wanted", query: entry.query, part });
        },
        RETRY_MS * (0.5 + Math.random()),
      );
    }
  }
}
