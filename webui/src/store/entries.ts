/** Reduces one entry. The result is the same whether a snapshot or the events around it arrive first. */
import type { Account } from "../api/types";
import { isOutdated } from "./outdated";
import type { MessageList, Part } from "./queries";
import type { Change, Entry, EntryAction, Fetched } from "./state";
import { update } from "./updates";
import { extendList, shelveList } from "./updates/list";

export const refetch = (entry: Entry, id: number, part: Part = "again"): Entry => ({
  ...entry,
  fetch: { id, part, missed: [] },
});

export function receive(entry: Entry, change: Change, clock: number, me: Account): Entry {
  const { query, fetch } = entry;
  if (change.seq <= entry.seq) return entry;
  const value = entry.value && update(query, entry.value, change, me);
  if (fetch) return { ...entry, value, fetch: { ...fetch, missed: [...fetch.missed, change] } };
  if (isOutdated(entry, change)) return refetch({ ...entry, value }, clock);
  return value === entry.value ? entry : { ...entry, value };
}

export function reduceEntry(
  entry: Entry | undefined,
  action: Exclude<EntryAction, { type: "dropped" }>,
  clock: number,
  me: Account,
): Entry | undefined {
  if (action.type === "wanted") {
    const part = entry && isExtension(action.part) && !canExtend(entry) ? "again" : action.part;
    return refetch(entry ?? { query: action.query, seq: 0 }, clock, part);
  }
  if (!entry) return;
  const list = entry.query.kind === "list" ? (entry.value as MessageList | undefined) : undefined;
  switch (action.type) {
    case "held":
      return list && { ...entry, value: { ...list, held: action.held } };
    case "shelved":
      return list && { ...entry, value: shelveList(list) };
    case "fetchFailed": {
      if (entry.fetch?.id !== action.id) return;
      const { error } = action;
      const failed = { ...entry, fetch: undefined, error, value: error.transient ? entry.value : undefined };
      // A refusal can be outdated too: the person may have gained access while the request was under way.
      return missedOutdating(entry) ? refetch(failed, clock) : failed;
    }
    case "fetched":
      if (entry.fetch?.id !== action.id) return;
      return entry.fetch.missed.reduce(
        (caughtUp, change) => receive(caughtUp, change, clock, me),
        withSnapshot(entry, entry.fetch.part, action.snapshot),
      );
  }
}

const missedOutdating = (entry: Entry) => entry.fetch?.missed.some((change) => isOutdated(entry, change));

const isExtension = (part: Part) => part === "earlier" || part === "later";

/** A page is never joined to outdated messages, which may have been fetched under other blocks or access. */
const canExtend = (entry: Entry) => !entry.error && entry.fetch?.part !== "again" && !missedOutdating(entry);

function withSnapshot({ query, value, seq }: Entry, part: Part, snapshot: Fetched): Entry {
  if (query.kind !== "list" || !value || !isExtension(part)) return { query, ...snapshot };
  // An event about a message carries absolute values, so it is harmless to replay one that a page already reflects.
  return {
    query,
    value: extendList(value as MessageList, snapshot.value as MessageList, part),
    seq: Math.min(seq, snapshot.seq),
  };
}
