/** How each kind of data follows events. Each function returns the same object when nothing changed. */
import type { Account, Event } from "../../api/types";
import type { Kind, Query, QueryOf, Values } from "../queries";
import { updateAgents } from "./agents";
import { withField } from "./arrays";
import { updateChannels, updateConversations } from "./feeds";
import { updateAllFound, updateInbox } from "./found";
import { updateList } from "./list";
import { updateAccess, updateMemberList } from "./members";
import { updateMessage, updatePins } from "./message";
import { updateAudit, updateReports, updateTimeouts } from "./moderation";
import { updateAccount, updateBans, updateBlocks, updateRoles } from "./people";
import { updateServers } from "./servers";
import { updateFollow, updateThreads } from "./threads";

type Update<K extends Kind> = (value: Values[K], event: Event, query: QueryOf<K>, me: Account) => Values[K];

const isInServer = (event: Event, query: { serverId: number }) =>
  "serverId" in event && event.serverId === query.serverId;

const inServer =
  <V>(follow: (value: V, event: Event) => V) =>
  (value: V, event: Event, query: { serverId: number }) =>
    isInServer(event, query) ? follow(value, event) : value;

const onlyRefetched = <V>(value: V) => value;

const UPDATES: { [K in Kind]: Update<K> } = {
  me: updateAccount,
  servers: updateServers,
  channels: (channels, event, _, me) => updateChannels(channels, event, me),
  conversations: (conversations, event, _, me) => updateConversations(conversations, event, me),
  blocks: updateBlocks,
  inbox: updateInbox,
  threads: (list, event, _, me) => updateThreads(list, event, me),
  search: updateAllFound,
  words: (page, event) => withField(page, "results", updateAllFound(page.results, event)),
  members: (list, event, query) => (isInServer(event, query) ? updateMemberList(list, event, query) : list),
  agents: inServer(updateAgents),
  roles: inServer(updateRoles),
  bans: inServer(updateBans),
  timeouts: inServer(updateTimeouts),
  reports: inServer(updateReports),
  audit: inServer(updateAudit),
  invite: onlyRefetched,
  access: inServer(updateAccess),
  overrides: onlyRefetched,
  webhooks: onlyRefetched,
  message: updateMessage,
  follow: (follow, event, query, me) => updateFollow(follow, event, query.messageId, me),
  pins: updatePins,
  list: (list, event, query) => updateList(list, event, query.target),
};

export function update(query: Query, value: Values[Kind], event: Event, me: Account): Values[Kind] {
  return (UPDATES[query.kind] as Update<Kind>)(value, event, query, me);
}
