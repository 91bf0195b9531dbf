/** How the loaded start of a member list, and a private channel's access, follow events. */
import type { ChannelAccess, Event, Member } from "../../api/types";
import { isNamed } from "../matching";
import type { MemberList, QueryOf } from "../queries";
import { insert, mapChanged, remove, replace, withField } from "./arrays";
import { byName, updateAccount } from "./people";

export function updateMemberList(list: MemberList, event: Event, query: QueryOf<"members">): MemberList {
  const { prefix = "", search = "" } = query;
  if (event.type !== "member.added") return withField(list, "members", updateKnown(list.members, event));
  const last = list.members.at(-1);
  // A member who sorts after the loaded ones comes with a later page.
  const inRange = !list.hasMore || (last && byName(event.member, last));
  const matches = event.member.username.toLowerCase().startsWith(prefix) && isNamed(event.member, search);
  if (!inRange || !matches) return list;
  return { ...list, members: insert(list.members, event.member, byName) };
}

export const extendMemberList = (list: MemberList, page: MemberList): MemberList => ({
  members: [...list.members, ...page.members],
  hasMore: page.hasMore,
});

export const shelveMemberList = ({ members, hasMore }: MemberList, pageSize: number): MemberList => ({
  members: members.slice(0, pageSize),
  hasMore: hasMore || members.length > pageSize,
});

/** Who has access changes only with `channel.access.updated`, which says too little to be applied. */
export const updateAccess = (access: ChannelAccess, event: Event): ChannelAccess =>
  withField(access, "members", updateKnown(access.members, event));

function updateKnown(members: Member[], event: Event): Member[] {
  switch (event.type) {
    case "member.updated":
      return replace(members, event.member.id, () => event.member);
    case "account.updated":
      return replace(members, event.account.id, (member) => updateAccount(member, event));
    case "member.removed":
      return remove(members, event.accountId);
    case "role.deleted":
      return mapChanged(members, (member) =>
        member.roleIds.includes(event.roleId)
          ? { ...member, roleIds: member.roleIds.filter((id) => id !== event.roleId) }
          : member,
      );
    default:
      return members;
  }
}
