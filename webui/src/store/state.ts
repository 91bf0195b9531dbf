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
  /**
   * The fetch that is due or under way. `missed` holds the events since it was asked for, which its answer may lack.
   */
  fetch?: { id: number; part: Part; missed: Change[] };
}

/** What is typed in a composer. It has a nonce when it came back from a failed send. */
export interface Draft {
  text: string;
  nonce?: string;
}

/** A message in the outbox: it shows before the server has confirmed it. `list` is the path of its list. */
export interface Outgoing {
  list: string;
  nonce: string;
  body: string;
  failed?: boolean;
  messageId?: number;
}

export interface State {
  me: Account;
  connection: "connecting" | "up" | "down";
  entries: Record<string, Entry>;
  /** This counter gives fetches their ids, so that the answer to a superseded fetch can be ignored. */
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

export type UnsentAction =
  | { type: "typed"; list: string; text: string }
  | { type: "sending"; outgoing: Outgoing }
  | { type: "sent"; nonce: string; messageId: number }
  | { type: "sendFailed"; nonce: string }
  | { type: "settled"; nonce: string };

export type Action =
  | { type: "events"; events: Event[] }
  | { type: "resync" }
  | { type: "connection"; connection: State["connection"] }
  | EntryAction
  | UnsentAction;

export const initialState = (me: Account): State => ({
  me,
  connection: "connecting",
  entries: {},
  clock: 0,
  drafts: {},
  outbox: [],
});

export const entryOf = <Q extends Query>(state: State, query: Q) =>
  state.entries[pathOf(query)] as Entry<Q["kind"]> | undefined;

export const dataOf = <Q extends Query>(state: State, query: Q) => entryOf(state, query)?.value;
