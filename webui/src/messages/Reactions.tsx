import type { Message } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { http } from "../app/http";

export function toggleReaction(message: Message, emoji: string): void {
  const mine = message.reactions.some((reaction) => reaction.emoji === emoji && reaction.mine);
  const path = `/messages/${message.id}/reactions/${encodeURIComponent(emoji)}`;
  void attempt(TOAST, () => http.send(mine ? "DELETE" : "PUT", path));
}

export function Reactions({ message }: { message: Message }) {
  return (
    <div className="reactions">
      {message.reactions.map(({ emoji, count, mine }) => (
        <button key={emoji} type="button" aria-pressed={mine} onClick={() => toggleReaction(message, emoji)}>
          {`${emoji} ${count}`}
        </button>
      ))}
    </div>
  );
}
