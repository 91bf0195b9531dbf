import { useState } from "react";
import type { Member } from "../api/types";
import { useMe } from "../app/hooks";
import { useMembers } from "../app/useMembers";
import { type MemberList, membersOf } from "../store/queries";

const MAX_NAMES = 6;
/** A page is longer than the choices, because agents' names may be among it. */
const PAGE_SIZE = 12;

/** The first few members whose names start with `prefix`, which is in lower case. */
export function useMentionable(serverId: number | null | undefined, prefix: string | undefined): Member[] {
  const me = useMe();
  const matching = (list?: MemberList) =>
    list?.members.filter(({ kind, username }) => kind === me.kind && username.toLowerCase().startsWith(prefix ?? "")) ??
    [];
  const isEnough = (list: MemberList) => matching(list).length >= MAX_NAMES;

  // The Members panel has usually loaded the first page, and in a small server that is everyone.
  const first = useMembers(serverId && prefix !== undefined ? membersOf(serverId) : null, () => true)?.value;
  const asks = serverId && first?.hasMore && !isEnough(first);
  const found = useMembers(asks ? { kind: "members", serverId, prefix, pageSize: PAGE_SIZE } : null, isEnough)?.value;

  // The last answer stands in while the next is on its way, so that the choices don't blink at each key.
  const [last, setLast] = useState<MemberList>();
  if (asks ? found && found !== last : last) setLast(found);
  return matching(asks ? (found ?? last ?? first) : first).slice(0, MAX_NAMES);
}
