/**
 * Keeps the drafts and the outbox in localStorage, so that they survive a reload and are the same in every tab. Each
 * piece has its own key, so that two tabs don't overwrite each other's text.
 */
import type { Session } from "../store/session";
import type { Draft, Outgoing, Unsent, UnsentAction } from "../store/state";
import { listen } from "./hooks";
import { ownsStorage, prefixOf, readStored, removeStored, storedKeys, writeStored } from "./storage";

/** Browsers hold these from version 0.1, which called the list `feed`, had no `at`, and stored only `failed` ones. */
type StoredOutgoing = Omit<Outgoing, "list" | "at"> & { feed: string; at?: number; failed?: true };

const toStored = ({ list, ...rest }: Outgoing): StoredOutgoing => ({ feed: list, ...rest });
const fromStored = ({ feed, at = 0, failed, ...rest }: StoredOutgoing): Outgoing => ({
  list: feed,
  at,
  ...(failed && { failure: { reason: "" } }),
  ...rest,
});

/** A draft's key is a path. An outgoing message's key is its nonce. */
function piecesOf({ drafts, outbox }: Unsent): Map<string, Draft | Outgoing> {
  const unacknowledged = outbox.filter(({ messageId }) => !messageId);
  return new Map<string, Draft | Outgoing>([
    ...Object.entries(drafts),
    ...unacknowledged.map((outgoing) => [outgoing.nonce, outgoing] as const),
  ]);
}

/** The action that gives the store what is stored under a key. */
function actionFor(key: string, json: string | null | undefined): UnsentAction {
  const piece = JSON.parse(json ?? "null") ?? undefined;
  if (key.includes("/")) return { type: "drafted", key, draft: piece };
  return piece ? { type: "queued", outgoing: fromStored(piece) } : { type: "unqueued", nonce: key };
}

/** Loads what is stored, and then keeps the store and the storage alike until the returned function is called. */
export function keepUnsent({ store, sender }: Session): () => void {
  const { me } = store.getState();
  const prefix = prefixOf(me);
  let loading = false;
  const load = (key: string) => {
    const action = actionFor(key.slice(prefix.length), readStored(key));
    loading = true;
    store.dispatch(action);
    loading = false;
    return action;
  };
  storedKeys(prefix).forEach(load);

  const stopListening = listen<StorageEvent>(window, "storage", ({ key }) => {
    // The tab that wrote a message gets the first try, because a refusal belongs in that tab's composer.
    if (key?.startsWith(prefix) && ownsStorage(me) && load(key).type === "queued") sender.wait();
  });
  const unsubscribe = store.subscribe((state, previous) => {
    if (loading || (state.drafts === previous.drafts && state.outbox === previous.outbox) || !ownsStorage(me)) return;
    const [now, before] = [piecesOf(state), piecesOf(previous)];
    for (const [key, piece] of now) {
      if (piece !== before.get(key))
        writeStored(prefix + key, JSON.stringify("list" in piece ? toStored(piece) : piece));
    }
    for (const key of before.keys()) if (!now.has(key)) removeStored(prefix + key);
  });
  return () => {
    stopListening();
    unsubscribe();
  };
}
