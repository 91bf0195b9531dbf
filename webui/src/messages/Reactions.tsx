import type { Message } from "../api/types";
import { attempt, TOAST } from "../app/actions";
import { useServer, useSession } from "../app/hooks";
import type { Session } from "../store/session";

export function toggleReaction({ transport }: Session, message: Message, emoji: string): void {
  const mine = message.reactions.some((reaction) => reaction.emoji === emoji && reaction.mine);
  void attempt(TOAST, () => transport.setReaction(message.id, emoji, !mine));
}

export function Reactions({ message }: { message: Message }) {
  const session = useSession();
  const timedOut = Boolean(useServer(message.serverId)?.timeout);
  return (
    <div className="reactions">
      {message.reactions.map(({ emoji, count, mine }) => (
        <button
          key={emoji}
          type="button"
          aria-pressed={mine}
          disabled={timedOut && !mine}
          onClick={() => toggleReaction(session, message, emoji)}
        >
          {`${emoji} ${count}`}
        </button>
      ))}
    </div>
  );
}
