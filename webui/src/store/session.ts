import { asRefusal, type Http } from "../api/http";
import { type Dial, Link } from "../api/link";
import type { Event, Target } from "../api/types";
import { Loader } from "./loader";
import { feedPath } from "./queries";
import type { State } from "./state";
import { type Store, storeOf } from "./store";

/** Events that arrive closer together than this are applied, and drawn, together. */
const BATCH_MS = 40;

interface Options {
  state: State;
  /** Live events start after this one. No snapshot may be older. */
  seq: number;
  http: Http;
  dial: Dial;
  onEnd(): void;
  onEvent?(event: Event): void;
}

/** One sign-in: its store, kept current by its link and its loader. It uses nothing of the browser. */
export class Session {
  readonly store: Store;
  readonly loader: Loader;
  readonly link: Link;
  /** Read marks sent from here, by place. A page fetched just afterwards may not reflect them yet. */
  readonly marks = new Map<number, number>();
  private batch: Event[] = [];
  private cooldown?: ReturnType<typeof setTimeout>;
  private checking = false;
  private ended = false;

  constructor(private readonly options: Options) {
    this.store = storeOf(options.state);
    this.loader = new Loader(this.store, options.http, () => this.end());
    this.link = new Link(
      options.dial,
      {
        event: (event) => this.receive(event),
        resync: () => {
          this.flush();
          this.store.dispatch({ type: "resync" });
        },
        ready: (accountId) => {
          // Another tab may have signed in as someone else.
          if (accountId !== options.state.me.id) return this.end();
          this.flush();
          this.store.dispatch({ type: "link", link: "up" });
        },
        lost: () => {
          this.store.dispatch({ type: "link", link: "down" });
          void this.checkSignIn();
        },
        signedOut: () => this.end(),
      },
      options.seq,
    );
    this.link.connect();
  }

  /** Shows a message at once and sends it. On a refusal, which it throws, the store keeps the text. */
  async send(target: Target, body: string, nonce: string): Promise<void> {
    const { dispatch, getState } = this.store;
    dispatch({ type: "sending", outgoing: { feed: feedPath(target), nonce, body } });
    try {
      const { status, messageId } = await this.link.request({ type: "message.send", ...target, body, nonce });
      // No event follows a repeat.
      dispatch(status === 201 && messageId ? { type: "sent", nonce, messageId } : { type: "settled", nonce });
    } catch (refusal) {
      this.flush();
      if (!getState().outbox.some((outgoing) => outgoing.nonce === nonce)) return;
      dispatch({ type: "sendFailed", nonce });
      throw refusal;
    }
  }

  /** Without a message, up to the latest. A mark that fails is forgotten, so that it is made again. */
  markRead(placeId: number, target: Target, messageId?: number): void {
    if (messageId) this.marks.set(placeId, messageId);
    this.link.request({ type: "read.mark", ...target, messageId }).catch(() => this.marks.delete(placeId));
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.link.close();
    this.loader.stop();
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

  /** A browser can't see why an upgrade was refused. One at a time, or a dead network would use up its connections. */
  private async checkSignIn(): Promise<void> {
    if (this.checking) return;
    this.checking = true;
    await this.options.http.get("/me").catch((error) => asRefusal(error).status === 401 && this.end());
    this.checking = false;
  }

  private receive(event: Event): void {
    this.batch.push(event);
    if (!this.cooldown) this.drain();
  }

  private drain(): void {
    this.cooldown = this.batch.length ? setTimeout(() => this.drain(), BATCH_MS) : undefined;
    this.flush();
  }
}
