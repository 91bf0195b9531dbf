import type { GatewayClient } from "../api/gateway";
import { asRefusal, type Refusal } from "../api/http";
import { targetOf } from "./queries";
import type { Failure, Outgoing } from "./state";
import type { Store } from "./store";

const RETRY_MS = 2000;
const MAX_WAIT_MINUTES = 10;
const TOO_OLD: Failure = { reason: `This waited over ${MAX_WAIT_MINUTES} minutes, so check that it should still go.` };

/**
 * Tells a composer that a message of its list was refused. `returnable` is that message if the person has only just
 * sent it, and the composer may then take it out of the outbox.
 */
type RefusalListener = (refusal: Refusal, returnable?: Outgoing) => void;

/** Whether the refusal ends by itself soon. The daily allowance and a full disk can last for hours. */
const isBrief = ({ status, code }: Refusal) =>
  status === 0 || code === "too_fast" || (status === 503 && code !== "disk_full");

/**
 * Empties the outbox, oldest first. A message goes only once the one before it is acknowledged, and always with its own
 * nonce. So the order holds and nothing is doubled, even when several tabs send the same outbox.
 */
export class Sender {
  private readonly listeners = new Map<string, RefusalListener>();
  private sending = false;
  private pause?: ReturnType<typeof setTimeout>;
  /** The nonce of the message that was last written here, unless it has been delayed. */
  private justWritten?: string;
  private readonly unsubscribe: () => void;

  constructor(
    private readonly store: Store,
    private readonly gateway: GatewayClient,
  ) {
    this.unsubscribe = store.subscribe(() => queueMicrotask(() => this.sendNext()));
  }

  send(list: string, body: string, nonce: string): void {
    this.justWritten = this.pause || this.store.getState().connection === "down" ? undefined : nonce;
    this.enqueue({ list, body, nonce });
  }

  /** Sends the parts of one text. None returns to the composer if it is refused, since the rest would overtake it. */
  sendParts(list: string, parts: { body: string; nonce: string }[]): void {
    this.justWritten = undefined;
    for (const part of parts) this.enqueue({ list, ...part });
  }

  /** Queues a list's failed messages again, in their order. */
  retry(list: string): void {
    for (const outgoing of this.store.getState().outbox) {
      if (outgoing.list === list && outgoing.failure && !outgoing.failure.final) this.enqueue(outgoing);
    }
  }

  /** Sends nothing for a while. */
  wait(ms = RETRY_MS): void {
    this.justWritten = undefined;
    clearTimeout(this.pause);
    this.pause = setTimeout(() => {
      this.pause = undefined;
      void this.sendNext();
    }, ms);
  }

  onRefusal(list: string, listener: RefusalListener): () => void {
    this.listeners.set(list, listener);
    return () => void this.listeners.delete(list);
  }

  stop(): void {
    this.unsubscribe();
    clearTimeout(this.pause);
  }

  private enqueue({ list, body, nonce }: Omit<Outgoing, "at">): void {
    const at = Math.max(Date.now(), (this.store.getState().outbox.at(-1)?.at ?? 0) + 1);
    this.store.dispatch({ type: "queued", outgoing: { list, body, nonce, at } });
  }

  private pending(): Outgoing[] {
    return this.store.getState().outbox.filter(({ failure, messageId }) => !failure && !messageId);
  }

  /** A message may be settled or discarded while its request is under way. */
  private isPending(outgoing: Outgoing): boolean {
    return this.pending().some(({ nonce }) => nonce === outgoing.nonce);
  }

  private async sendNext(): Promise<void> {
    const [outgoing] = this.pending();
    if (!outgoing || this.sending || this.pause || !this.gateway.ready) return;
    if (Date.now() - outgoing.at > MAX_WAIT_MINUTES * 60_000) return this.fail(outgoing, TOO_OLD);
    const { list, body, nonce } = outgoing;
    this.sending = true;
    try {
      const { status, messageId } = await this.gateway.request({
        type: "message.send",
        ...targetOf(list),
        body,
        nonce,
      });
      // A new message stays on screen until its event comes. The server sends no event for a repeated nonce.
      const awaited = status === 201 && messageId && this.isPending(outgoing);
      this.store.dispatch(
        awaited ? { type: "queued", outgoing: { ...outgoing, messageId } } : { type: "settled", nonce },
      );
    } catch (error) {
      if (this.isPending(outgoing)) this.refused(outgoing, asRefusal(error));
    }
    this.sending = false;
    void this.sendNext();
  }

  private refused(outgoing: Outgoing, refusal: Refusal): void {
    const { list, nonce } = outgoing;
    // The message did arrive, and has been deleted since.
    if (refusal.code === "nonce_used") this.store.dispatch({ type: "settled", nonce });
    else if (refusal.status) this.listeners.get(list)?.(refusal, nonce === this.justWritten ? outgoing : undefined);
    if (!this.isPending(outgoing)) return;
    if (isBrief(refusal)) this.wait(refusal.retryAfter && refusal.retryAfter * 1000);
    else this.fail(outgoing, { reason: refusal.message, final: !refusal.transient });
  }

  /** If the message can be retried, those behind it in its list fail too, so that they don't overtake it. */
  private fail(first: Outgoing, failure: Failure): void {
    const failing = failure.final ? [first] : this.pending().filter(({ list }) => list === first.list);
    for (const outgoing of failing) this.store.dispatch({ type: "queued", outgoing: { ...outgoing, failure } });
  }
}
