import type { GatewayClient } from "./gateway";
import { asRefusal, type Http, type Reader, type Snapshot } from "./http";

/** Makes the requests that can go either way: on the socket while it is up, which costs Hearth less, or else by HTTP. */
export class Transport implements Reader {
  constructor(
    private readonly gateway: GatewayClient,
    private readonly http: Http,
  ) {}

  get<T>(path: string): Promise<Snapshot<T>> {
    // A socket's reads are answered one at a time, and a search may be slow.
    if (path.startsWith("/search")) return this.http.get(path);
    return this.either(
      () =>
        this.gateway.request({ type: "get", path }).then(({ body, asOf }) => ({ value: body as T, seq: asOf ?? 0 })),
      () => this.http.get(path),
    );
  }

  setReaction(messageId: number, emoji: string, mine: boolean): Promise<unknown> {
    return this.either<unknown>(
      () => this.gateway.request({ type: mine ? "reaction.add" : "reaction.remove", messageId, emoji }),
      () => this.http.send(mine ? "PUT" : "DELETE", `/messages/${messageId}/reactions/${encodeURIComponent(emoji)}`),
    );
  }

  /** These requests are safe to repeat, so one that the socket leaves unanswered goes again by HTTP. */
  private either<T>(onSocket: () => Promise<T>, byHttp: () => Promise<T>): Promise<T> {
    if (!this.gateway.ready) return byHttp();
    return onSocket().catch((error) => (asRefusal(error).status ? Promise.reject(error) : byHttp()));
  }
}
