import type { Refusal, Snapshot } from "../api/http";
import type { Account, Event } from "../api/types";
import { type Kind, type Part, pathOf, type Query, type Values } from "./queries";

/** An event, and whether it changed what this person sees of agents in its server. */
export type Change = Event & { viewChanged?: boolean };

/** One query's data: a snapshot, with every later event applied. */
export interface Entry<K extends Kind = Kind> {
  query: Query;
  value?: Values[K];
  /** Events up to this one are already in the snapshot. */
  seq: number;
  error?: Refusal;
  /** A fetch that is due or under way, and the events since, which its answer may lack. */
  fetch?: { id: number; part: Part; missed: Change[] };
}

/** What is typed in a composer. It has a nonce when it came back from a failed send. */
export interface Draft {
  text: string;
  nonce?: string;
}

/** A message that shows before the server has confirmed it. `feed` is its feed's path. */
export interface Outgoing {
  feed: string;
  nonce: string;
  body: string;
  failed?: boolean;
  messageId?: number;
}

export interface State {
  me: Account;
  link: "connecting" | "up" | "down";
  entries: Record<string, Entry>;
  /** Numbers fetches, so that the answer to a superseded one is ignored. */
  clock: number;
  drafts: Record<string, Draft>;
  outbox: Outgoing[];
}

export type Fetched = Snapshot<Values[Kind]>;

export type EntryAction =
  | { type: "wanted"; query: Query; part: Part }
  | { type: "fetched"; path: string; id: number; snapshot: Fetched }
  | { type: "fetchFailed"; path: string; id: number; error: Refusal }
  | { type: "held"; path: string; held: boolean }
  | { type: "shelved"; path: string }
  | { type: "dropped"; path: string };

export type OutboxAction =
  | { type: "typed"; feed: string; text: string }
  | { type: "sending"; outgoing: Outgoing }
  | { type: "sent"; nonce: string; messageId: number }
  | { type: "sendFailed"; nonce: string }
  | { type: "settled"; nonce: string };

export type Action =
  | { type: "events"; events: Event[] }
  | { type: "resync" }
  | { type: "link"; link: State["link"] }
  | EntryAction
  | OutboxAction;

export const initialState = (me: Account): State => ({
  me,
  link: "connecting",
  entries: {},
  clock: 0,
  drafts: {},
  outbox: [],
});

export const entryOf = <Q extends Query>(state: State, query: Q) =>
  state.entries[pathOf(query)] as Entry<Q["kind"]> | undefined;

export const dataOf = <Q extends Query>(state: State, query: Q) => entryOf(state, query)?.value;
