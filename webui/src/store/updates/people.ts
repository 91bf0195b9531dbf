import { type Account, type Ban, DELETED_USERNAME, type Event, type Role } from "../../api/types";
import { insert, mapChanged, remove } from "./arrays";

export function byName(a: Account, b: Account): boolean {
  const [first, second] = [a.username.toLowerCase(), b.username.toLowerCase()];
  return first === second ? a.id < b.id : first < second;
}

export const isRenaming = (event: Event) => event.type === "account.updated" || event.type === "account.deleted";

export function updateAccount<A extends Account | null>(account: A, event: Event): A {
  if (!account || !isRenaming(event)) return account;
  const named = event.type === "account.updated" ? event.account : { id: event.accountId, username: DELETED_USERNAME };
  if (named.id !== account.id) return account;
  const { displayName: _, ...rest } = account;
  return { ...rest, ...named } as A;
}

export function updateRoles(roles: Role[], event: Event): Role[] {
  if (event.type === "role.created" || event.type === "role.updated") return insert(roles, event.role);
  return event.type === "role.deleted" ? remove(roles, event.roleId) : roles;
}

export function updateBans(bans: Ban[], event: Event): Ban[] {
  if (event.type === "ban.added") return insert(bans, event.account, byName);
  return event.type === "ban.removed" ? remove(bans, event.account.id) : updateInNameOrder(bans, event);
}

export function updateBlocks(blocks: Account[], event: Event): Account[] {
  if (event.type === "block.added") return insert(blocks, event.account, byName);
  return event.type === "block.removed" ? remove(blocks, event.account.id) : updateInNameOrder(blocks, event);
}

function updateInNameOrder<A extends Account>(accounts: A[], event: Event): A[] {
  if (!isRenaming(event)) return accounts;
  const renamed = mapChanged(accounts, (account) => updateAccount(account, event));
  return renamed === accounts ? accounts : renamed.sort((a, b) => (byName(a, b) ? -1 : 1));
}
