import { useState } from "react";
import type { Member } from "../api/types";
import { useData } from "../app/hooks";
import { useMembers } from "../app/useMembers";
import { loose, placesOf } from "../store/matching";
import { type MemberList, membersOf } from "../store/queries";

const MAX_NAMES = 6;
/** A page is longer than the choices, because agents' names may be among it. */
const PAGE_SIZE = 12;
/** A search finds any part of a name, so its page is longer still. */
const SEARCH_PAGE_SIZE = 50;

/**
 * The first few members whose usernames start with `prefix`, which is in lower case, and then those with such a word in
 * their display name.
 */
export function useMentionable(
  serverId: number | null | undefined,
  prefix: string | undefined,
  withAgents = false,
): Member[] {
  const mentionable = (list?: MemberList) => list?.members.filter(({ kind }) => withAgents || kind === "human") ?? [];
  const matching = (list?: MemberList) =>
    mentionable(list).filter(({ username }) => username.toLowerCase().startsWith(prefix ?? ""));
  const isEnough = (list: MemberList) => matching(list).length >= MAX_NAMES;

  // The Members panel has usually loaded the first page, and in a small server that is everyone.
  const first = useMembers(serverId && prefix !== undefined ? membersOf(serverId) : null, () => true)?.value;
  const asks = serverId && first?.hasMore && !isEnough(first);
  const found = useMembers(asks ? { kind: "members", serverId, prefix, pageSize: PAGE_SIZE } : null, isEnough)?.value;
  // Display names wait for the usernames, so that Enter after a whole username never completes someone else's.
  const searches = asks && prefix && found && !isEnough(found);
  const searched = useData(searches ? { kind: "members", serverId, search: prefix, pageSize: SEARCH_PAGE_SIZE } : null);

  // The last answer stands in while the next is on its way, so that the choices don't blink at each key.
  const [last, setLast] = useState<MemberList>();
  if (asks ? found && found !== last : last) setLast(found);

  const byDisplayName = mentionable(asks ? searched : first).filter(
    ({ displayName }) => displayName && placesOf(loose(prefix ?? ""), loose(displayName), true).length > 0,
  );
  const all = [...matching(asks ? (found ?? last ?? first) : first), ...byDisplayName];
  return [...new Map(all.map((member) => [member.id, member])).values()].slice(0, MAX_NAMES);
}
