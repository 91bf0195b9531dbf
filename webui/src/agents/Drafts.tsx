/** Shows agents' answers as they are written. None of it is announced, or a screen reader would never stop talking. */
import { memo, useEffect, useRef } from "react";
import type { DraftFrame, Message, Target } from "../api/types";
import { useRoute } from "../app/router";
import { MarkedText } from "../messages/MarkedText";
import { openThread } from "../messages/MessageActions";
import { trimmedBody } from "../messages/text";
import { dayOf, isSameDay } from "../messages/time";
import { useSigns } from "../messages/useSigns";
import { SILENCE_MS } from "../store/typing";
import { Avatar, Name } from "../ui/Avatar";

const FADE_MS = 1500;
/** More than fits on the sign's one line. */
const TAIL_LENGTH = 300;

/** The drafts at the end of a list. `previousTime` is when its last message was sent. */
export function Drafts({ target, previousTime }: { target: Target; previousTime?: string }) {
  const drafts = useSigns(target, "agent");
  const now = Date.now();
  return (
    <div className="block" aria-live="off">
      {drafts.length > 0 && !(previousTime && isSameDay(previousTime, now)) && <div className="day">{dayOf(now)}</div>}
      {drafts.map((draft) => (
        <DraftRow key={draft.author.id} draft={draft} />
      ))}
    </div>
  );
}

const DraftRow = memo(function DraftRow({ draft }: { draft: DraftFrame }) {
  const text = trimmedBody(draft.text ?? "");
  return (
    <div ref={useFading(draft)} className="message draft">
      <Avatar account={draft.author} />
      <div className="byline">
        <Name account={draft.author} /> <span className="state">{text ? "Writing…" : "Working…"}</span>
      </div>
      <p className="body" dir="auto">
        {text ? <MarkedText text={text} serverId={draft.serverId} /> : <Dots />}
      </p>
    </div>
  );
});

/** Says under a message that an agent is answering it, with the latest words unless the thread is open. */
export function WorkingSign({ message }: { message: Message }) {
  const [draft, ...others] = useSigns({ parentId: message.id }, "agent");
  return draft && <Working {...{ message, draft }} others={others.length} />;
}

function Working({ message, draft, others }: { message: Message; draft: DraftFrame; others: number }) {
  const isOpen = useRoute((route) => route.threadId === message.id);
  const tail = isOpen ? "" : draft.text?.slice(-TAIL_LENGTH).trim();
  return (
    <div ref={useFading(draft)} className="working" aria-live="off">
      <button type="button" className="replies" onClick={() => openThread(message)}>
        <Dots />
        <span className="name">
          {draft.author.username} {others ? `and ${others} more are` : "is"} working…
        </span>
        {tail && (
          <span className="tail" dir="auto" aria-hidden>
            <span>{tail}</span>
          </span>
        )}
      </button>
    </div>
  );
}

const Dots = () => <span className="dots" aria-hidden />;

/** Fades an element out over the last moments before its draft is dropped for silence. */
function useFading(draft: DraftFrame) {
  const ref = useRef<HTMLDivElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: each frame of the draft starts the wait again
  useEffect(() => {
    // It stays out of sight for as long again, in case the timer that drops it is late.
    const keyframes = [{ opacity: 0, offset: 0.5 }, { opacity: 0 }];
    const fading = ref.current?.animate(keyframes, { delay: SILENCE_MS - FADE_MS, duration: 2 * FADE_MS });
    return () => fading?.cancel();
  }, [draft]);
  return ref;
}
