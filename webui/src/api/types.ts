import type { components } from "./schema";

type Schemas = components["schemas"];

export type About = Schemas["About"];
export type Account = Schemas["Account"];
export type Ack = Schemas["Ack"];
export type ActiveSignIn = Schemas["ActiveSignIn"];
export type Channel = Schemas["Channel"];
export type ChannelAccess = Schemas["ChannelAccess"];
export type ControlFrame = Schemas["ControlFrame"];
export type Conversation = Schemas["Conversation"];
export type Event = Schemas["Event"];
export type Found = Schemas["Found"];
export type Inbox = Schemas["Inbox"];
export type Invite = Schemas["Invite"];
export type Member = Schemas["Member"];
export type Message = Schemas["Message"];
export type Override = Schemas["Override"];
export type Page = Schemas["Page"];
export type Role = Schemas["Role"];
export type Server = Schemas["Server"];
export type Permission = Role["permissions"][number];

/** Names the list that a message is sent to. */
export type Target = { channelId: number } | { conversationId: number } | { parentId: number };

export type Request =
  | (Target & ({ type: "message.send"; body: string; nonce: string } | { type: "read.mark"; messageId?: number }))
  | { type: "reaction.add" | "reaction.remove"; messageId: number; emoji: string }
  | { type: "get"; path: string };

/** The server gives this name to an account that has been deleted. */
export const DELETED_USERNAME = "[deleted]";
