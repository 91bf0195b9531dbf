const TIMEOUT_MS = 30_000;

/** A request that didn't succeed. Its message is a sentence for a person; status 0 means no answer came. */
export class Refusal extends Error {
  constructor(
    sentence: string,
    readonly status = 0,
    readonly retryAfter?: number,
    readonly code?: string,
  ) {
    super(sentence);
  }

  /** Whether the same request may succeed later. */
  get transient(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

export const unreachable = () => new Refusal("Hearth can't be reached; check your connection and try again.");

export const notFound = () =>
  new Refusal("That doesn't exist, or you don't have access to it.", 404, undefined, "not_found");

export const asRefusal = (error: unknown) => (error instanceof Refusal ? error : unreachable());

/** A response's value, with the number of events that the account had been sent when the server read it. */
export interface Snapshot<T> {
  value: T;
  seq: number;
}

/** Whatever can answer a `GET`. */
export interface Reader {
  get<T>(path: string): Promise<Snapshot<T>>;
}

type Method = "GET" | "POST" | "PUT" | "PATCH" | "DELETE";

export class Http {
  constructor(
    private readonly origin = "",
    private readonly headers: Record<string, string> = {},
    private readonly onUnauthorized?: () => void,
  ) {}

  async get<T>(path: string, timeoutMs?: number): Promise<Snapshot<T>> {
    const response = await this.fetch("GET", path, undefined, timeoutMs);
    return { value: await response.json(), seq: Number(response.headers.get("Hearth-Seq")) };
  }

  async send<T = void>(method: Method, path: string, body?: object): Promise<T> {
    const response = await this.fetch(method, path, body);
    return response.status === 204 ? (undefined as T) : response.json();
  }

  private async fetch(method: Method, path: string, body?: object, timeoutMs = TIMEOUT_MS): Promise<Response> {
    const response = await fetch(`${this.origin}/api${path}`, {
      method,
      headers: { ...this.headers, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(timeoutMs),
    }).catch(() => Promise.reject(unreachable()));
    if (response.ok) return response;
    if (response.status === 401) this.onUnauthorized?.();
    // A proxy's own error page isn't JSON.
    const { error = unreachable().message, retryAfter, code } = await response.json().catch(() => ({}));
    throw new Refusal(error, response.status, retryAfter, code);
  }
}
