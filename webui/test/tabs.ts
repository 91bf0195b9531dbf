/**
 * bench/crowd/tabs.py drives this script with lines of JSON. The first names the tabs to open, and the script answers
 * once all have loaded. The second names an event, and the script answers with what the tabs asked of Hearth, once
 * each has had that event and has nothing left to fetch.
 */
import { createInterface } from "node:readline";
import { Http, type Snapshot } from "../src/api/http";
import type { Account, Server } from "../src/api/types";
import { BLOCKS, CHANNELS, CONVERSATIONS, INBOX, membersOf, type Query, SERVERS, THREADS } from "../src/store/queries";
import { Session } from "../src/store/session";
import { initialState } from "../src/store/state";
import { dial, until } from "./node";

const OPENING_AT_ONCE = 8;
const POLL_MS = 50;

interface Plan {
  origin: string;
  cookies: string[];
  serverId: number;
  channelId: number;
}

let requests = 0;
let failures = 0;

class CountedHttp extends Http {
  override get<T>(path: string): Promise<Snapshot<T>> {
    requests++;
    return super.get<T>(path).catch((error) => {
      failures++;
      throw error;
    });
  }
}

/** What the app watches with a public channel open, and the Members panel beside it. */
const screenOf = ({ serverId, channelId }: Plan): Query[] => [
  SERVERS,
  CHANNELS,
  CONVERSATIONS,
  INBOX,
  THREADS,
  BLOCKS,
  membersOf(serverId),
  { kind: "roles", serverId },
  { kind: "list", serverId, channelId, target: { channelId } },
];

class Tab {
  readonly heard = new Set<string>();
  readonly session: Session;

  private constructor(origin: string, cookie: string, http: Http, me: Account, servers: Snapshot<Server[]>) {
    this.session = new Session({
      state: { ...initialState(me), entries: { "/servers": { query: SERVERS, ...servers } } },
      seq: servers.seq,
      http,
      dial: (query) => {
        const socket = dial(origin, { Cookie: cookie }, query);
        const send = socket.send.bind(socket);
        socket.send = (frame) => {
          requests++;
          send(frame);
        };
        return socket;
      },
      onEvent: ({ type }) => this.heard.add(type),
      onEnd: () => failures++,
    });
  }

  static async open(plan: Plan, cookie: string): Promise<Tab> {
    const http = new CountedHttp(plan.origin, { Cookie: cookie });
    const [me, servers] = await Promise.all([http.get<Account>("/me"), http.get<Server[]>("/servers")]);
    const tab = new Tab(plan.origin, cookie, http, me.value, servers);
    await until(() => tab.session.gateway.ready);
    for (const query of screenOf(plan)) tab.session.loader.watch(query);
    await until(() => tab.settled);
    return tab;
  }

  get settled(): boolean {
    const entries = Object.values(this.session.store.getState().entries);
    return this.session.gateway.ready && entries.every(({ fetch, dueWithin, error }) => !fetch && !dueWithin && !error);
  }

  /** Loses its connection and comes back from a position that Hearth doesn't have, as after a restored backup. */
  outliveRestore(): void {
    this.session.gateway.seq += 1_000_000;
    this.session.gateway.drop();
    this.heard.add("resync.required");
  }
}

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const nextLine = async () => JSON.parse((await lines.next()).value);

const plan: Plan = await nextLine();
const tabs: Tab[] = [];
const unopened = plan.cookies.values();
await Promise.all(
  Array.from({ length: OPENING_AT_ONCE }, async () => {
    for (const cookie of unopened) tabs.push(await Tab.open(plan, cookie));
  }),
);
requests = 0;
console.log(JSON.stringify("open"));

const awaited: string = await nextLine();
const cpuBefore = process.cpuUsage();
if (awaited === "resync.required") for (const tab of tabs) tab.outliveRestore();
await until(() => tabs.every((tab) => tab.heard.has(awaited) && tab.settled), POLL_MS);
const { user, system } = process.cpuUsage(cpuBefore);
console.log(JSON.stringify({ requests, failures, cpuSeconds: (user + system) / 1e6 }));
