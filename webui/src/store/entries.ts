/** Reduces one entry. The result is the same whether a snapshot or the events around it arrive first. */
import { notFound } from "../api/http";
import type { Account } from "../api/types";
import { isGone, refetchWithin, Within } from "./outdated";
import type { MemberList, MessageList, Part } from "./queries";
import type { Change, Entry, EntryAction, Fetched } from "./state";
import { update } from "./updates";
import { extendList, shelveList } from "./updates/list";
import { extendMemberList, shelveMemberList } from "./updates/members";

const refetch = (entry: Entry, id: number, part: Part = "again"): Entry => ({
  ...entry,
  dueWithin: undefined,
  fetch: { id, part, missed: [] },
});

export const outdate = (entry: Entry, within: number, clock: number): Entry =>
  within === Within.NOW ? refetch(entry, clock) : { ...entry, dueWithin: Math.min(within, entry.dueWithin ?? within) };

export function receive(entry: Entry, change: Change, clock: number, me: Account): Entry {
  const { query, fetch } = entry;
  if (change.seq <= entry.seq) return entry;
  const value = entry.value && update(query, entry.value, change, me);
  if (fetch) return { ...entry, value, fetch: { ...fetch, missed: [...fetch.missed, change] } };
  if (isGone(entry, change)) return { query, seq: change.seq, error: notFound() };
  const within = refetchWithin(entry, change);
  if (within !== undefined) return outdate({ ...entry, value }, within, clock);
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
      if (entry.query.kind === "members")
        return { ...entry, value: shelveMemberList(entry.value as MemberList, entry.query.pageSize) };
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

const missedOutdating = (entry: Entry) =>
  entry.fetch?.missed.some((change) => isGone(entry, change) || refetchWithin(entry, change) !== undefined);

const isExtension = (part: Part) => part === "earlier" || part === "later";

/** A page is never joined to outdated messages, which may have been fetched under other blocks or access. */
const canExtend = (entry: Entry) =>
  !entry.error && !entry.dueWithin && entry.fetch?.part !== "again" && !missedOutdating(entry);

function withSnapshot({ query, value, seq }: Entry, part: Part, snapshot: Fetched): Entry {
  const comesInParts = query.kind === "list" || query.kind === "members";
  if (!comesInParts || !value || !isExtension(part)) return { query, ...snapshot };
  // An event about a message or a member carries absolute values, so replaying one that a page reflects is harmless.
  return {
    query,
    value:
      query.kind === "members"
        ? extendMemberList(value as MemberList, snapshot.value as MemberList)
        : extendList(value as MessageList, snapshot.value as MessageList, part),
    seq: Math.min(seq, snapshot.seq),
  };
}
