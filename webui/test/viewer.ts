/**
 * Runs the web app's real session in Node for one viewer, once for each order in which a snapshot and events can
 * arrive.
 */
import { Http, type Snapshot } from "../src/api/http";
import type { Account, Agent } from "../src/api/types";
import { type MemberList, type MessageList, pathOf, type Query } from "../src/store/queries";
import { Session } from "../src/store/session";
import { dataOf, initialState } from "../src/store/state";
import { dial, until } from "./node";

export interface Credentials {
  origin: string;
  headers: Record<string, string>;
  me: Account;
  /** Its token is limited to some servers, so its seq has gaps. */
  limited: boolean;
}

type Answers = Map<string, Promise<Snapshot<unknown>>>;

/** Takes its first answer for each path from `answers`, once `gate` opens. Refetches go to Hearth. */
class StagedHttp extends Http {
  private readonly asked = new Set<string>();

  constructor(
    { origin, headers }: Credentials,
    private readonly answers: Answers,
    private readonly gate?: Promise<void>,
  ) {
    super(origin, headers);
  }

  override async get<T>(path: string): Promise<Snapshot<T>> {
    if (this.asked.has(path)) return super.get(path);
    this.asked.add(path);
    if (!this.answers.has(path)) this.answers.set(path, super.get(path));
    await this.gate;
    return structuredClone(await this.answers.get(path)) as Snapshot<T>;
  }
}

export class Viewer {
  private readonly sessions: Session[] = [];

  constructor(
    private readonly credentials: Credentials,
    private readonly queries: Query[],
  ) {}

  /** Takes the first snapshot, and returns a function to call after the action, which gathers the outcomes. */
  async watch() {
    const seq = await this.seq();
    const earlier: Answers = new Map();
    let answer = () => {};
    const gate = new Promise<void>((resolve) => {
      answer = resolve;
    });
    const inOrder = this.open(seq, new StagedHttp(this.credentials, earlier));
    const slowAnswers = this.open(seq, new StagedHttp(this.credentials, earlier, gate));
    const before = await this.settled(inOrder);
    const refetched = new Set<string>();
    inOrder.store.subscribe(({ entries }) => {
      for (const { query, fetch } of Object.values(entries)) if (fetch?.part === "again") refetched.add(query.kind);
    });

    return async () => {
      const slowEvents = this.open(seq, new StagedHttp(this.credentials, new Map()));
      slowEvents.gateway.close();
      const fresh = await this.settled(slowEvents);
      const latest = await this.seq();
      await Promise.all(this.sessions.map((session) => this.catchUp(session, latest)));
      answer();
      const outcomes = {
        "snapshot, then events": await this.settled(inOrder),
        "events, then an older snapshot": await this.settled(slowAnswers),
        "a newer snapshot, then events": await this.settled(slowEvents),
      };
      return { before, fresh, outcomes, refetched: [...refetched] };
    };
  }

  close(): void {
    for (const session of this.sessions) session.end();
  }

  private async seq(): Promise<number> {
    return (await new Http(this.credentials.origin, this.credentials.headers).get("/servers")).seq;
  }

  private open(seq: number, http: Http): Session {
    const { origin, headers, me } = this.credentials;
    const session = new Session({
      state: initialState(me),
      seq,
      http,
      dial: (query) => dial(origin, headers, query),
      onEnd: () => {},
    });
    for (const query of this.queries) session.loader.watch(query);
    this.sessions.push(session);
    return session;
  }

  private async catchUp(session: Session, seq: number): Promise<void> {
    // A limited token may never be sent the last event, so it reconnects to learn the account's seq from `ready`.
    if (this.credentials.limited) session.gateway.close();
    session.gateway.connect();
    await until(() => session.gateway.seq >= seq);
    session.flush();
  }

  /** What the session would show, by path, once it has nothing left to fetch. */
  private async settled({ store, loader }: Session): Promise<Record<string, unknown>> {
    const entries = () => Object.values(store.getState().entries);
    await until(() => {
      for (const { query, dueWithin, fetch } of entries()) {
        // Delayed refetches are made at once, and a page that has lost members is filled up, as the screen would.
        if (dueWithin) void loader.load(query, "again");
        else if (query.kind === "members" && !fetch) {
          const list = dataOf(store.getState(), query);
          if (list?.hasMore && list.members.length < query.pageSize) void loader.load(query, "later");
        }
      }
      return entries().every((entry) => !entry.fetch);
    });
    const shown = this.queries.map((query) => {
      const { value, error } = store.getState().entries[pathOf(query)] ?? {};
      if (error?.transient) throw error;
      if (value && query.kind === "members")
        return [pathOf(query), (value as MemberList).members.slice(0, query.pageSize)];
      // No event says who is online, and these sessions' own sockets change that.
      if (value && query.kind === "agents")
        return [pathOf(query), (value as Agent[]).map(({ online: _, ...agent }) => agent)];
      if (!value || query.kind !== "list") return [pathOf(query), value ?? error?.status];
      const { messages, hasEarlier, hasLater } = value as MessageList;
      return [pathOf(query), { messages, hasEarlier, hasLater }];
    });
    return Object.fromEntries(shown);
  }
}
