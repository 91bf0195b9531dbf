/** The life of one entry. Snapshot plus events stays exact whichever of the two arrives first. */
import type { Account } from "../api/types";
import { isOutdated } from "./outdated";
import type { Feed, Part } from "./queries";
import type { Change, Entry, EntryAction, Fetched } from "./state";
import { update } from "./updates";
import { extendFeed, shelveFeed } from "./updates/feed";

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
  const feed = entry.query.kind === "feed" ? (entry.value as Feed | undefined) : undefined;
  switch (action.type) {
    case "held":
      return feed && { ...entry, value: { ...feed, held: action.held } };
    case "shelved":
      return feed && { ...entry, value: shelveFeed(feed) };
    case "fetchFailed": {
      if (entry.fetch?.id !== action.id) return;
      const { error } = action;
      const failed = { ...entry, fetch: undefined, error, value: error.passing ? entry.value : undefined };
      // A refusal can be out of date as well: access may have come while it was on its way.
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

/** Pages of a new view must never be joined to those of an old one. */
const canExtend = (entry: Entry) => !entry.error && entry.fetch?.part !== "again" && !missedOutdating(entry);

function withSnapshot({ query, value, seq }: Entry, part: Part, snapshot: Fetched): Entry {
  if (query.kind !== "feed" || !value || !isExtension(part)) return { query, ...snapshot };
  // Events about a message state its new values, so replaying those that one of the pages already has does no harm.
  return { query, value: extendFeed(value as Feed, snapshot.value as Feed, part), seq: Math.min(seq, snapshot.seq) };
}
