/** Everything that the app can show from the server, by name. */
import type * as api from "../api/types";

export const PAGE_SIZE = 50;

/** An unbroken run of a channel's, conversation's or thread's messages. */
export interface Feed {
  messages: api.Message[];
  hasEarlier: boolean;
  /** The run ends before the present, so new messages aren't added to it. */
  hasLater: boolean;
  /** As of the last page fetched. */
  firstUnreadId: number | null;
  /** How many messages it may hold; this is what keeps memory flat. */
  room: number;
  /** Someone is reading back, so the old end must stay. */
  held: boolean;
}

export type Query =
  | { kind: "servers" }
  | { kind: "channels" }
  | { kind: "conversations" }
  | { kind: "blocks" }
  | { kind: "inbox" }
  | { kind: "search"; text: string }
  | { kind: "members"; serverId: number }
  | { kind: "roles"; serverId: number }
  | { kind: "bans"; serverId: number }
  | { kind: "invite"; serverId: number }
  | { kind: "access"; serverId: number; channelId: number }
  | { kind: "overrides"; serverId: number; channelId: number }
  | { kind: "message"; serverId: number; channelId: number; messageId: number }
  | { kind: "feed"; serverId?: number; channelId?: number; target: api.Target };

export interface Values {
  servers: api.Server[];
  channels: api.Channel[];
  conversations: api.Conversation[];
  blocks: api.Account[];
  inbox: api.Inbox;
  search: api.Found[];
  members: api.Member[];
  roles: api.Role[];
  bans: api.Account[];
  invite: api.Invite;
  access: api.ChannelAccess;
  overrides: api.Override[];
  message: api.Message;
  feed: Feed;
}

export type Kind = Query["kind"];
export type QueryOf<K extends Kind> = Extract<Query, { kind: K }>;
export type FeedQuery = QueryOf<"feed">;

/** Which part to fetch. `again` is whatever is loaded now; only feeds and the inbox have other parts. */
export type Part = "again" | "latest" | "earlier" | "later" | { around: number };

export function feedPath(target: api.Target): string {
  if ("parentId" in target) return `/messages/${target.parentId}/replies`;
  if ("channelId" in target) return `/channels/${target.channelId}/messages`;
  return `/conversations/${target.conversationId}/messages`;
}

/** A query's route, which is also its key in the store. */
export function pathOf(query: Query): string {
  switch (query.kind) {
    case "servers":
    case "channels":
    case "conversations":
    case "blocks":
      return `/${query.kind}`;
    case "inbox":
      return "/notifications";
    case "search":
      return `/search?${new URLSearchParams({ q: query.text })}`;
    case "members":
    case "roles":
    case "bans":
    case "invite":
      return `/servers/${query.serverId}/${query.kind}`;
    case "access":
    case "overrides":
      return `/channels/${query.channelId}/${query.kind}`;
    case "message":
      return `/messages/${query.messageId}`;
    case "feed":
      return feedPath(query.target);
  }
}

export const SERVERS = { kind: "servers" } as const;
export const CHANNELS = { kind: "channels" } as const;
export const CONVERSATIONS = { kind: "conversations" } as const;
export const BLOCKS = { kind: "blocks" } as const;
export const INBOX = { kind: "inbox" } as const;
