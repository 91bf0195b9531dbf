import { Refusal, unreachable } from "./http";
import type { Ack, ControlFrame, DraftFrame, Event, Request, Signal } from "./types";

const SIGNED_OUT = 4401;
const PATIENCE_MS = 10_000;
const FIRST_RETRY_MS = 400;
const MAX_RETRY_MS = 5000;
/** A connection counts as dead after two missed heartbeats, plus a little slack. */
const HEARTBEATS_OF_SILENCE = 2.2;

export type Dial = (query: string) => WebSocket;

interface Listener {
  event(event: Event): void;
  draft(draft: DraftFrame): void;
  resync(): void;
  ready(): void;
  lost(): void;
  signedOut(): void;
}

/**
 * Keeps a connection to the gateway open: it replaces a dead one, resumes from the last event, and pairs requests with
 * their acks.
 */
export class GatewayClient {
  private socket?: WebSocket;
  private epoch?: string;
  /** Whether the connection is up, and known to be this account's. */
  ready = false;
  /** The replay comes before `ready` says whose it is. The cookie may have changed, so it is held back until then. */
  private replay: (Event | ControlFrame)[] = [];
  private failures = 0;
  private silenceMs = PATIENCE_MS;
  private timer?: ReturnType<typeof setTimeout>;
  private lastRef = 0;
  private readonly waiting = new Map<unknown, (answer: Ack | Refusal) => void>();
  /** Requests wait here until the first connection is up. After that, a request made while offline fails at once. */
  private early: string[] | null = [];

  constructor(
    private readonly dial: Dial,
    private readonly listener: Listener,
    private readonly accountId: number,
    public seq: number,
  ) {}

  /** Connects now, unless a connection is up or on its way. */
  connect(): void {
    if (this.socket) return;
    const epoch = this.epoch ? `&epoch=${encodeURIComponent(this.epoch)}` : "";
    this.socket = this.dial(`since=${this.seq}${epoch}`);
    this.socket.onmessage = ({ data }) => this.receive(JSON.parse(data));
    this.socket.onclose = ({ code }) => (code === SIGNED_OUT ? this.listener.signedOut() : this.drop());
    this.after(PATIENCE_MS, () => this.drop());
  }

  /** Gives up on this connection, and tries another after a jittered wait. */
  drop(): void {
    this.close();
    const maxWait = Math.min(MAX_RETRY_MS, FIRST_RETRY_MS * 2 ** this.failures++);
    this.after(maxWait * (0.5 + Math.random() / 2), () => this.connect());
    this.listener.lost();
  }

  close(): void {
    clearTimeout(this.timer);
    if (this.socket) {
      this.socket.onmessage = this.socket.onclose = null;
      this.socket.close();
    }
    this.socket = undefined;
    this.ready = false;
    this.replay = [];
    this.early = null;
    for (const settle of this.waiting.values()) settle(unreachable());
  }

  request(request: Request): Promise<Ack> {
    if (!this.ready && !this.early) return Promise.reject(unreachable());
    const ref = ++this.lastRef;
    const frame = JSON.stringify({ ...request, ref });
    if (this.early) this.early.push(frame);
    else this.socket?.send(frame);
    return new Promise((resolve, reject) => {
      const timeout = setTimeout(() => settle(unreachable()), PATIENCE_MS);
      const settle = (answer: Ack | Refusal) => {
        clearTimeout(timeout);
        this.waiting.delete(ref);
        if (answer instanceof Refusal) reject(answer);
        else if (answer.error)
          reject(new Refusal(answer.error, answer.status, answer.retryAfter ?? undefined, answer.code ?? undefined));
        else resolve(answer);
      };
      this.waiting.set(ref, settle);
    });
  }

  /** A signal is soon out of date, so one that can't go now is dropped. */
  signal(signal: Signal): void {
    if (this.ready) this.socket?.send(JSON.stringify(signal));
  }

  private receive(frame: Event | ControlFrame): void {
    if (frame.type === "ready" && frame.account.id !== this.accountId) this.listener.signedOut();
    else if (this.ready || frame.type === "ready") this.apply(frame);
    else this.replay.push(frame);
    if (this.socket) this.after(this.silenceMs, () => this.drop());
  }

  private apply(frame: Event | ControlFrame): void {
    switch (frame.type) {
      case "ready":
        for (const missed of this.replay.splice(0)) this.apply(missed);
        this.ready = true;
        this.failures = 0;
        this.seq = frame.lastSeq;
        this.epoch = frame.epoch;
        this.silenceMs = frame.heartbeatSeconds * 1000 * HEARTBEATS_OF_SILENCE;
        for (const early of this.early ?? []) this.socket?.send(early);
        this.early = null;
        this.listener.ready();
        break;
      case "heartbeat":
        this.seq = Math.max(this.seq, frame.lastSeq);
        break;
      case "resync.required":
        this.listener.resync();
        break;
      case "draft":
        this.listener.draft(frame);
        break;
      case "ack":
        this.waiting.get(frame.ref)?.(frame);
        break;
      default:
        // A later Hearth may send other frames that aren't events.
        if (typeof frame.seq !== "number") break;
        this.seq = frame.seq;
        this.listener.event(frame);
    }
  }

  private after(ms: number, action: () => void): void {
    clearTimeout(this.timer);
    this.timer = setTimeout(action, ms);
  }
}
