/** Names each kind of data that the app fetches from the server. */
import type * as api from "../api/types";

export const PAGE_SIZE = 50;

/** The loaded part of a list: an unbroken run of a feed's top-level messages, or of one thread's replies. */
export interface MessageList {
  messages: api.Message[];
  hasEarlier: boolean;
  /** The run ends before the present, so new messages aren't added to it. */
  hasLater: boolean;
  /** The first unread message at the time that the last page was fetched. */
  firstUnreadId: number | null;
  /** The maximum number of messages to keep, so that memory doesn't grow in a busy list. */
  room: number;
  /** The person is reading older messages, so the oldest must not be dropped to make room. */
  held: boolean;
}

/** The loaded start of a member list, in name order and with nobody left out. */
export interface MemberList {
  members: api.Member[];
  hasMore: boolean;
}

export type Query =
  | { kind: "me" }
  | { kind: "servers" }
  | { kind: "channels" }
  | { kind: "conversations" }
  | { kind: "blocks" }
  | { kind: "inbox" }
  | { kind: "threads" }
  | { kind: "search"; text: string }
  | { kind: "words"; text: string; serverId?: number; timeZone?: string }
  | { kind: "members"; serverId: number; prefix?: string; search?: string; pageSize: number }
  | { kind: "agents"; serverId: number }
  | { kind: "roles"; serverId: number }
  | { kind: "bans"; serverId: number }
  | { kind: "timeouts"; serverId: number }
  | { kind: "reports"; serverId: number }
  | { kind: "audit"; serverId: number }
  | { kind: "invite"; serverId: number }
  | { kind: "access"; serverId: number; channelId: number }
  | { kind: "overrides"; serverId: number; channelId: number }
  | { kind: "webhooks"; serverId: number; channelId: number }
  | { kind: "message"; serverId?: number; channelId?: number; messageId: number }
  | { kind: "follow"; serverId: number; channelId: number; messageId: number }
  | { kind: "pins"; serverId?: number; channelId?: number; conversationId?: number }
  | { kind: "list"; serverId?: number; channelId?: number; target: api.Target };

export interface Values {
  me: api.Account;
  servers: api.Server[];
  channels: api.Channel[];
  conversations: api.Conversation[];
  blocks: api.Account[];
  inbox: api.Inbox;
  threads: api.Threads;
  search: api.Found[];
  words: api.FoundPage;
  members: MemberList;
  agents: api.Agent[];
  roles: api.Role[];
  bans: api.Ban[];
  timeouts: api.MemberTimeout[];
  reports: api.Reports;
  audit: api.Audit;
  invite: api.Invite;
  access: api.ChannelAccess;
  overrides: api.Override[];
  webhooks: api.Webhook[];
  message: api.Message;
  follow: api.Follow;
  pins: api.Message[];
  list: MessageList;
}

export type Kind = Query["kind"];
export type QueryOf<K extends Kind> = Extract<Query, { kind: K }>;
export type ListQuery = QueryOf<"list">;

/** Which part to fetch. `again` refetches whatever is loaded now; only what is paged has other parts. */
export type Part = "again" | "latest" | "earlier" | "later" | { around: number };

export function listPath(target: api.Target): string {
  if ("parentId" in target) return `/messages/${target.parentId}/replies`;
  if ("channelId" in target) return `/channels/${target.channelId}/messages`;
  return `/conversations/${target.conversationId}/messages`;
}

/** The inverse of `listPath`. */
export function targetOf(path: string): api.Target {
  const [, kind, digits] = path.split("/");
  const id = Number(digits);
  if (kind === "messages") return { parentId: id };
  return kind === "channels" ? { channelId: id } : { conversationId: id };
}

/** Adds the parameters that have a value to a path, which may have some already. */
export function withParameters(path: string, parameters: Record<string, string | number | undefined>): string {
  const given = Object.entries(parameters).flatMap(([name, value]) => (value ? [[name, `${value}`]] : []));
  return given.length ? `${path}${path.includes("?") ? "&" : "?"}${new URLSearchParams(given)}` : path;
}

export const membersPath = ({ serverId, prefix, search, pageSize }: QueryOf<"members">, after?: number) =>
  withParameters(`/servers/${serverId}/members`, { limit: pageSize, q: prefix, search, after });

/** A query's route, which is also its key in the store. */
export function pathOf(query: Query): string {
  switch (query.kind) {
    case "me":
    case "servers":
    case "channels":
    case "conversations":
    case "blocks":
    case "threads":
      return `/${query.kind}`;
    case "inbox":
      return "/notifications";
    case "search":
      return withParameters("/search", { q: query.text });
    case "words":
      return withParameters("/search/words", { q: query.text, serverId: query.serverId, tz: query.timeZone });
    case "members":
      return membersPath(query);
    case "agents":
    case "roles":
    case "bans":
    case "timeouts":
    case "reports":
    case "audit":
    case "invite":
      return `/servers/${query.serverId}/${query.kind}`;
    case "access":
    case "overrides":
    case "webhooks":
      return `/channels/${query.channelId}/${query.kind}`;
    case "message":
      return `/messages/${query.messageId}`;
    case "follow":
      return `/messages/${query.messageId}/follow`;
    case "pins":
      return query.channelId ? `/channels/${query.channelId}/pins` : `/conversations/${query.conversationId}/pins`;
    case "list":
      return listPath(query.target);
  }
}

export const ME = { kind: "me" } as const;
export const SERVERS = { kind: "servers" } as const;
export const CHANNELS = { kind: "channels" } as const;
export const CONVERSATIONS = { kind: "conversations" } as const;
export const BLOCKS = { kind: "blocks" } as const;
export const INBOX = { kind: "inbox" } as const;
export const THREADS = { kind: "threads" } as const;

export const membersOf = (serverId: number): QueryOf<"members"> => ({ kind: "members", serverId, pageSize: 100 });

/** A whole name sorts before the longer ones that start with it, and only a person and an agent can share it. */
export const membersNamed = (serverId: number, username: string): QueryOf<"members"> => ({
  kind: "members",
  serverId,
  prefix: username.toLowerCase(),
  pageSize: 2,
});
