import type { components } from "./schema";

type Schemas = components["schemas"];

export type About = Schemas["About"];
export type Account = Schemas["Account"];
export type Ack = Schemas["Ack"];
export type ActiveSignIn = Schemas["ActiveSignIn"];
export type Agent = Schemas["Agent"];
export type Audit = Schemas["Audit"];
export type AuditEntry = Schemas["AuditEntry"];
export type Ban = Schemas["Ban"];
export type Channel = Schemas["Channel"];
export type ChannelAccess = Schemas["ChannelAccess"];
export type ControlFrame = Schemas["ControlFrame"];
export type Conversation = Schemas["Conversation"];
export type DraftFrame = Schemas["Draft"];
export type Event = Schemas["Event"];
export type Follow = Schemas["Follow"];
export type Found = Schemas["Found"];
export type FoundPage = Schemas["FoundPage"];
export type Inbox = Schemas["Inbox"];
export type Invite = Schemas["Invite"];
export type IssuedWebhook = Schemas["IssuedWebhook"];
export type Member = Schemas["Member"];
export type MemberTimeout = Schemas["MemberTimeout"];
export type Message = Schemas["Message"];
export type Override = Schemas["Override"];
export type Page = Schemas["Page"];
export type Report = Schemas["Report"];
export type Reports = Schemas["Reports"];
export type Role = Schemas["Role"];
export type Server = Schemas["Server"];
export type Source = Schemas["Source"];
export type Thread = Schemas["Thread"];
export type Threads = Schemas["Threads"];
export type Timeout = Schemas["Timeout"];
export type Webhook = Schemas["Webhook"];
export type Permission = Role["permissions"][number];
export type Place = Pick<Message, "channelId" | "conversationId" | "parentId">;

/** Names the list that a message is sent to. */
export type Target = { channelId: number } | { conversationId: number } | { parentId: number };

export type Request =
  | (Target & ({ type: "message.send"; body: string; nonce: string } | { type: "read.mark"; messageId?: number }))
  | { type: "reaction.add" | "reaction.remove"; messageId: number; emoji: string }
  | { type: "get"; path: string }
  | { type: "watch"; ids: number[] };

/** A frame that gets no ack. A person's draft says only that they are typing, or with null that they have stopped. */
export type Signal = Target & { type: "draft"; text: "" | null };

/** The server gives this name to an account that has been deleted. */
export const DELETED_USERNAME = "[deleted]";
/** The username of every webhook. Its own name is its display name. */
export const WEBHOOK_USERNAME = "[webhook]";
