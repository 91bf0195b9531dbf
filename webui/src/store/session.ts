import { type Dial, GatewayClient } from "../api/gateway";
import { asRefusal, type Http } from "../api/http";
import { Transport } from "../api/transport";
import type { Event, Target } from "../api/types";
import { Loader } from "./loader";
import { Sender } from "./sender";
import type { State } from "./state";
import { type Store, storeOf } from "./store";
import { Typing } from "./typing";

/** Events that arrive closer together than this are applied, and drawn, together. */
const BATCH_MS = 40;

interface SessionOptions {
  state: State;
  /** Live events start after this one. No snapshot may be older. */
  seq: number;
  http: Http;
  dial: Dial;
  onEnd(): void;
  onEvent?(event: Event): void;
}

/**
 * One sign-in: a store, kept current by a gateway client, a loader and a sender. It needs no browser,
 * so tests run it in Node.
 */
export class Session {
  readonly store: Store;
  readonly loader: Loader;
  readonly gateway: GatewayClient;
  readonly transport: Transport;
  readonly sender: Sender;
  readonly typing: Typing;
  /** The read marks that this session has sent, by list id. A page fetched just afterwards may not reflect them yet. */
  readonly marks = new Map<number, number>();
  private batch: Event[] = [];
  private cooldown?: ReturnType<typeof setTimeout>;
  private checking = false;
  private ended = false;

  constructor(private readonly options: SessionOptions) {
    this.store = storeOf(options.state);
    this.gateway = new GatewayClient(
      options.dial,
      {
        event: (event) => this.receive(event),
        draft: (draft) => this.typing.receive(draft),
        resync: () => {
          this.flush();
          this.store.dispatch({ type: "resync" });
        },
        ready: () => {
          this.flush();
          this.store.dispatch({ type: "connection", connection: "up" });
          this.typing.connected();
        },
        lost: () => {
          this.store.dispatch({ type: "connection", connection: "down" });
          void this.checkSignIn();
        },
        signedOut: () => this.end(),
      },
      options.state.me.id,
      options.seq,
    );
    this.transport = new Transport(this.gateway, options.http);
    this.loader = new Loader(this.store, this.transport, () => this.end());
    this.sender = new Sender(this.store, this.gateway);
    this.typing = new Typing(this.gateway, options.state.me.id);
    this.gateway.connect();
  }

  /**
   * Marks a list read up to a message, by default the latest. A mark that fails is forgotten, so that it is sent again.
   */
  markRead(listId: number, target: Target, messageId?: number): void {
    if (messageId) this.marks.set(listId, messageId);
    this.gateway.request({ type: "read.mark", ...target, messageId }).catch(() => this.marks.delete(listId));
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.gateway.close();
    this.loader.stop();
    this.sender.stop();
    this.typing.clear();
    this.options.onEnd();
  }

  /** Applies the events that are waiting. */
  flush(): void {
    const events = this.batch;
    if (!events.length) return;
    this.batch = [];
    this.store.dispatch({ type: "events", events });
    for (const event of events) this.options.onEvent?.(event);
  }

  /**
   * Asks over HTTP whether the sign-in has ended, because a browser can't see why a WebSocket was refused. Only one
   * check runs at a time, or on a dead network they would use up the browser's HTTP connections.
   */
  async checkSignIn(): Promise<void> {
    if (this.checking) return;
    this.checking = true;
    await this.options.http.get("/me").catch((error) => asRefusal(error).status === 401 && this.end());
    this.checking = false;
  }

  private receive(event: Event): void {
    // Signs don't wait for the batch, or a message would end the sign of the next one.
    const endedSign = this.typing.follow(event);
    this.batch.push(event);
    if (!this.cooldown) this.drain();
    // An agent's message takes its draft's place in the same frame.
    else if (endedSign && event.type === "message.created" && event.message.author?.kind === "agent") this.flush();
  }

  private drain(): void {
    this.cooldown = this.batch.length ? setTimeout(() => this.drain(), BATCH_MS) : undefined;
    this.flush();
  }
}
