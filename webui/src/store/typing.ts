import { createStore } from "zustand/vanilla";
import type { GatewayClient } from "../api/gateway";
import type { DraftFrame, Event, Message, Place, Target } from "../api/types";
import { isLost } from "./updates/message";

const REPEAT_MS = 3000;
/** A sign outlasts one lost repeat. */
export const SILENCE_MS = 7000;
/** Drafts and messages travel by different roads, so a draft can arrive this long after the message that it became. */
const LATE_MS = 1500;

const listIdOf = ({ parentId, channelId, conversationId }: Partial<Place>) =>
  parentId ?? channelId ?? conversationId ?? 0;

const becomes = (draft: DraftFrame, message: Message) =>
  draft.author.id === message.author?.id && listIdOf(draft) === listIdOf(message);

/** Who is writing in the lists on screen. Signs are many and short-lived, so they stay out of the main store. */
export class Typing {
  /** The latest draft of each author in each list, in the order that they began. An agent's has its text so far. */
  readonly signs = createStore<{ byList: Record<number, DraftFrame[] | undefined> }>(() => ({ byList: {} }));
  private readonly expiries = new Map<DraftFrame, ReturnType<typeof setTimeout>>();
  /** The messages that agents have just sent to the watched lists. */
  private readonly finished = new Set<Message>();
  private readonly watched = new Set<number>();
  private watchDue = false;
  /** When this tab last said that the person is typing, by list. */
  private readonly announced = new Map<number, number>();

  constructor(
    private readonly gateway: GatewayClient,
    private readonly myId: number,
  ) {}

  /** Asks for a list's drafts until the returned function is called. */
  watch(target: Target): () => void {
    this.watched.add(listIdOf(target));
    this.sendWatch();
    return () => {
      this.watched.delete(listIdOf(target));
      this.sendWatch();
    };
  }

  signsIn(target: Target): DraftFrame[] | undefined {
    return this.signs.getState().byList[listIdOf(target)];
  }

  /** Call this at each change to a composer's text. The text itself is never sent. */
  typed(target: Target, isEmpty: boolean): void {
    const id = listIdOf(target);
    if (isEmpty) {
      if (this.announced.delete(id)) this.gateway.signal({ type: "draft", ...target, text: null });
    } else if (Math.abs(Date.now() - (this.announced.get(id) ?? 0)) >= REPEAT_MS) {
      this.announced.set(id, Date.now());
      this.gateway.signal({ type: "draft", ...target, text: "" });
    }
  }

  /** The message ends the sign, so the next keystroke has to start another. */
  sent(target: Target): void {
    this.announced.delete(listIdOf(target));
  }

  /** A new connection watches nothing. */
  connected(): void {
    if (this.watched.size) this.sendWatch();
  }

  receive(draft: DraftFrame): void {
    if (draft.author.id === this.myId || this.isLate(draft)) return;
    const id = listIdOf(draft);
    const signs = this.signs.getState().byList[id] ?? [];
    const earlier = signs.find(({ author }) => author.id === draft.author.id);
    if (draft.text !== null) {
      this.expiries.set(
        draft,
        setTimeout(() => this.drop((sign) => sign === draft), SILENCE_MS),
      );
      this.show(id, signs.toSpliced(earlier ? signs.indexOf(earlier) : signs.length, 0, draft));
    }
    this.drop((sign) => sign === earlier);
  }

  /** Ends the signs that the event ends, and returns whether there were any. */
  follow(event: Event): boolean {
    switch (event.type) {
      case "message.created":
        this.remember(event.message);
        return this.drop((sign) => becomes(sign, event.message));
      case "block.added":
        return this.drop(({ author }) => author.id === event.account.id);
      case "member.removed":
        return this.drop(({ author, serverId }) => author.id === event.accountId && serverId === event.serverId);
      case "channel.removed":
      case "server.removed":
        return this.drop((sign) => isLost(sign, event));
      case "server.updated":
        return (
          !event.server.showAgents &&
          this.drop(({ author, serverId }) => author.kind === "agent" && serverId === event.serverId)
        );
      default:
        return false;
    }
  }

  clear(): void {
    this.drop(() => true);
  }

  private remember(message: Message): void {
    if (message.author?.kind !== "agent" || !this.watched.has(message.channelId ?? 0)) return;
    this.finished.add(message);
    setTimeout(() => this.finished.delete(message), LATE_MS);
  }

  private isLate(draft: DraftFrame): boolean {
    const start = draft.text?.trim();
    if (start === undefined) return false;
    return [...this.finished].some((message) => becomes(draft, message) && message.body.trimStart().startsWith(start));
  }

  private drop(unwanted: (sign: DraftFrame) => boolean): boolean {
    const count = this.expiries.size;
    for (const [sign, expiry] of this.expiries) {
      if (!unwanted(sign)) continue;
      clearTimeout(expiry);
      this.expiries.delete(sign);
      const id = listIdOf(sign);
      this.show(id, this.signs.getState().byList[id]?.filter((other) => other !== sign) ?? []);
    }
    return this.expiries.size < count;
  }

  private show(id: number, signs: DraftFrame[]): void {
    const { [id]: _, ...others } = this.signs.getState().byList;
    this.signs.setState({ byList: signs.length ? { ...others, [id]: signs } : others });
  }

  /** Moving between places drops one list and adds another, which one frame can say. */
  private sendWatch(): void {
    if (this.watchDue) return;
    this.watchDue = true;
    queueMicrotask(() => {
      this.watchDue = false;
      // A request fails only with its connection, and the next connection asks again.
      if (this.gateway.ready) this.gateway.request({ type: "watch", ids: [...this.watched] }).catch(() => {});
    });
  }
}
