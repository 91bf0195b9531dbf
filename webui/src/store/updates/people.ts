import type { Account, Event, Member, Role } from "../../api/types";
import { insert, mapChanged, remove, replace } from "./arrays";

function byName(a: Account, b: Account): boolean {
  const [first, second] = [a.username.toLowerCase(), b.username.toLowerCase()];
  return first === second ? a.id < b.id : first < second;
}

export function updateMembers(members: Member[], event: Event): Member[] {
  switch (event.type) {
    case "member.added":
      return insert(members, event.member, byName);
    case "member.updated":
      return replace(members, event.member.id, () => event.member);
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

export function updateRoles(roles: Role[], event: Event): Role[] {
  if (event.type === "role.created" || event.type === "role.updated") return insert(roles, event.role);
  return event.type === "role.deleted" ? remove(roles, event.roleId) : roles;
}

export function updateBans(bans: Account[], event: Event): Account[] {
  if (event.type === "ban.added") return insert(bans, event.account, byName);
  return event.type === "ban.removed" ? remove(bans, event.account.id) : bans;
}

export function updateBlocks(blocks: Account[], event: Event): Account[] {
  if (event.type === "block.added") return insert(blocks, event.account, byName);
  return event.type === "block.removed" ? remove(blocks, event.account.id) : blocks;
}
