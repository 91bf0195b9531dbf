import { asRefusal, type Http } from "../api/http";
import { fetchEntry } from "./fetching";
import { type Kind, type MessageList, type Part, pathOf, type Query } from "./queries";
import type { Entry } from "./state";
import type { Store } from "./store";

/**
 * The shelf holds entries that nobody watches any more. They still follow events, so that going back to one is instant.
 */
const SHELF_SIZE = 16;
const SHELVED_KINDS: Kind[] = ["list", "members", "roles"];
const RETRY_MS = 2000;
/** An entry is refetched at most once in this time, however many events outdate it. */
const REFETCH_GAP_MS = 200;

/** Does the fetches that the reducer asks for, and forgets entries that nobody watches. */
export class Loader {
  private readonly watchers = new Map<string, number>();
  private readonly shelf = new Set<string>();
  private readonly started = new Map<string, { id: number; at: number }>();
  readonly stop: () => void;

  constructor(
    private readonly store: Store,
    private readonly http: Http,
    private readonly onUnauthorized: () => void,
  ) {
    const unsubscribe = store.subscribe(() => queueMicrotask(() => this.startFetches()));
    this.stop = () => {
      unsubscribe();
      this.watchers.clear();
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
    const inThePast = entry?.query.kind === "list" && (entry.value as MessageList | undefined)?.hasLater;
    if (!entry?.value || entry.error || entry.fetch || inThePast || !SHELVED_KINDS.includes(entry.query.kind)) {
      return void this.drop(path);
    }
    this.shelf.add(path);
    this.store.dispatch({ type: "shelved", path });
    for (const oldest of [...this.shelf].slice(0, -SHELF_SIZE)) this.drop(oldest);
  }

  private drop(path: string): void {
    this.shelf.delete(path);
    this.started.delete(path);
    this.store.dispatch({ type: "dropped", path });
  }

  private startFetches(): void {
    for (const [path, { fetch }] of Object.entries(this.store.getState().entries)) {
      const previous = this.started.get(path);
      if (!fetch || previous?.id === fetch.id) continue;
      if (!this.watchers.has(path)) {
        this.drop(path);
        continue;
      }
      const now = Date.now();
      const at = fetch.part === "again" && previous ? Math.max(now, previous.at + REFETCH_GAP_MS) : now;
      this.started.set(path, { id: fetch.id, at });
      if (at > now) setTimeout(() => this.fetch(path, fetch.id), at - now);
      else void this.fetch(path, fetch.id);
    }
  }

  private async fetch(path: string, id: number): Promise<void> {
    const entry = this.entry(path);
    if (entry?.fetch?.id !== id) return;
    const { part } = entry.fetch;
    try {
      this.store.dispatch({ type: "fetched", path, id, snapshot: await fetchEntry(this.http, entry, part) });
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
