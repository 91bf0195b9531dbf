/**
 * Keeps drafts and failed messages in localStorage, so that they survive a reload. Each has its own key, so that two
 * tabs don't overwrite each other's text.
 */
import type { Account } from "../api/types";
import type { Draft, Outgoing, State } from "../store/state";
import type { Store } from "../store/store";

type Unsent = Pick<State, "drafts" | "outbox">;

/** The stored form of a failed message. Browsers already hold these, so its list's path keeps the name `feed`. */
type StoredOutgoing = Omit<Outgoing, "list"> & { feed: string };

const toStored = ({ list, ...rest }: Outgoing): StoredOutgoing => ({ feed: list, ...rest });
const fromStored = ({ feed, ...rest }: StoredOutgoing): Outgoing => ({ list: feed, ...rest });

const prefixOf = (me: Account) => `hearth:${me.id}:`;

function pieces({ drafts, outbox }: Unsent): Map<string, Draft | Outgoing> {
  const failed = outbox.filter((outgoing) => outgoing.failed);
  return new Map<string, Draft | Outgoing>([
    ...Object.entries(drafts),
    ...failed.map((outgoing) => [outgoing.nonce, outgoing] as const),
  ]);
}

export function storedUnsent(me: Account): Unsent {
  const unsent: Unsent = { drafts: {}, outbox: [] };
  for (const [key, json] of Object.entries(localStorage)) {
    if (!key.startsWith(prefixOf(me))) continue;
    const piece: Draft | StoredOutgoing = JSON.parse(json);
    if ("feed" in piece) unsent.outbox.push(fromStored(piece));
    else unsent.drafts[key.slice(prefixOf(me).length)] = piece;
  }
  return unsent;
}

export function keepUnsent(store: Store, until: AbortSignal): void {
  const unsubscribe = store.subscribe((state, previous) => {
    if (state.drafts === previous.drafts && state.outbox === previous.outbox) return;
    const [now, before, prefix] = [pieces(state), pieces(previous), prefixOf(state.me)];
    for (const key of before.keys()) if (!now.has(key)) localStorage.removeItem(prefix + key);
    try {
      for (const [key, piece] of now) {
        if (piece === before.get(key)) continue;
        localStorage.setItem(prefix + key, JSON.stringify("list" in piece ? toStored(piece) : piece));
      }
    } catch {
      // Storage is full. The text is still in the composer, and typing must go on.
    }
  });
  until.addEventListener("abort", unsubscribe);
}

export function forgetUnsent(me: Account): void {
  for (const key of Object.keys(localStorage)) if (key.startsWith(prefixOf(me))) localStorage.removeItem(key);
}
