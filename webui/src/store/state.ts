import type { Refusal, Snapshot } from "../api/http";
import type { Account, Event } from "../api/types";
import { type Kind, type Part, pathOf, type Query, type Values } from "./queries";

/** An event, with what only the state before it can tell. */
export type Change = Event & {
  /** It changed what this person sees of agents in its server. */
  viewChanged?: boolean;
  /** It changed whether this person may delete in its channel. */
  deletingChanged?: boolean;
};

/** One query's data: a snapshot, with every later event applied. */
export interface Entry<K extends Kind = Kind> {
  query: Query;
  value?: Values[K];
  /** Events up to this one are already in the snapshot. */
  seq: number;
  error?: Refusal;
  /** An event has outdated the value, which is to be fetched again within this many milliseconds. */
  dueWithin?: number;
  /**
   * The fetch that is due or under way. `missed` holds the events since it was asked for, which its answer may lack.
   */
  fetch?: { id: number; part: Part; missed: Change[] };
}

/** What is typed in a composer or an editor. It has a nonce when it came back from a refused send. */
export interface Draft {
  text: string;
  nonce?: string;
}

/** Why a message waits for the person. A `final` failure is one that a retry can't help. */
export interface Failure {
  reason: string;
  final?: boolean;
}

/** A message in the outbox: it shows before the server has confirmed it. `list` is the path of its list. */
export interface Outgoing {
  list: string;
  nonce: string;
  body: string;
  /** When the person asked to send it. This orders the outbox. */
  at: number;
  failure?: Failure;
  /** The server has acknowledged it, but its event hasn't come yet. */
  messageId?: number;
}

export interface Unsent {
  /** A composer's draft has its list's path as its key, and an editor's has its row's id. */
  drafts: Record<string, Draft>;
  outbox: Outgoing[];
}

export interface State extends Unsent {
  me: Account;
  connection: "connecting" | "up" | "down";
  entries: Record<string, Entry>;
  /** This counter gives fetches their ids, so that the answer to a superseded fetch can be ignored. */
  clock: number;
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
  | { type: "drafted"; key: string; draft?: Draft }
  | { type: "queued"; outgoing: Outgoing }
  | { type: "unqueued"; nonce: string }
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
