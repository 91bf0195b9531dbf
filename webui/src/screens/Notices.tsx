/** The strip above the messages. It says why the person was moved, and shows unsent text that is out of their sight. */
import { X } from "lucide-react";
import { useEffect, useRef } from "react";
import { titleOf, urlOf } from "../app/feed";
import { useData, useEntry, useSession, useStore } from "../app/hooks";
import { threadUrl, useRoute } from "../app/router";
import { clearNotice, goTo, useView } from "../app/view";
import { KeptText } from "../messages/KeptText";
import { CHANNELS, CONVERSATIONS, targetOf } from "../store/queries";
import { Button, IconButton } from "../ui/Button";

export function Notices() {
  const notice = useView((view) => view.notice);
  const drafts = useStore((state) => state.drafts);
  const outbox = useStore((state) => state.outbox);
  const strip = useRef<HTMLDivElement>(null);
  useEffect(() => (notice?.takesFocus ? strip.current?.focus() : undefined), [notice]);

  const keys = new Set([...outbox.map(({ list }) => list), ...Object.keys(drafts)]);
  return (
    <div ref={strip} className="notices" aria-live="polite" tabIndex={-1}>
      {notice?.text && (
        <div className="notice-row">
          <p>{notice.text}</p>
          <IconButton icon={X} label="Dismiss" onClick={clearNotice} />
        </div>
      )}
      {[...keys].map((key) => (
        <UnsentIn key={key} draftKey={key} />
      ))}
    </div>
  );
}

/** Shows one place's unsent text if the place is gone, or a way to it if messages failed there. */
function UnsentIn({ draftKey: key }: { draftKey: string }) {
  const { store } = useSession();
  const draft = useStore((state) => state.drafts[key]);
  const outbox = useStore((state) => state.outbox).filter(({ list, messageId }) => list === key && !messageId);
  const place = usePlace(key);
  const texts = [...outbox.map(({ body }) => body), ...(draft?.text ? [draft.text] : [])];
  const failed = outbox.filter(({ failure }) => failure).length;

  if (place === "gone") {
    const discard = () => {
      store.dispatch({ type: "drafted", key });
      for (const { nonce } of outbox) store.dispatch({ type: "unqueued", nonce });
    };
    return (
      texts.length > 0 && (
        <div className="notice-row">
          <p>This wasn't sent, and the place where you wrote it is gone:</p>
          <KeptText texts={texts}>
            <Button tone="quiet" onClick={discard}>
              Discard
            </Button>
          </KeptText>
        </div>
      )
    );
  }
  if (!place || place.open || !failed) return null;
  return (
    <div className="notice-row">
      <p>
        {failed === 1 ? "A message" : `${failed} messages`} to {place.name} didn't go out.
      </p>
      <Button onClick={() => goTo(place.url)}>Show</Button>
    </div>
  );
}

/** Finds the feed, thread or edited message that a draft's key names. It is undefined until that is known. */
function usePlace(key: string): { name: string; url: string; open: boolean } | "gone" | undefined {
  const editedId = Number(key.match(/\d+$/)?.[0]);
  const target = editedId ? {} : targetOf(key);
  const { channelId, conversationId, parentId }: Partial<Record<string, number>> = target;
  const messageId = editedId || parentId;
  const message = useEntry(messageId ? { kind: "message", messageId } : null);
  const channels = useEntry(CHANNELS);
  const conversations = useData(CONVERSATIONS);
  const route = useRoute();

  if (message?.error?.transient === false || (editedId && message?.value?.deleted)) return "gone";
  if (message?.value) return { name: "a thread", url: threadUrl(message.value), open: route.threadId === parentId };
  const id = channelId ?? conversationId;
  const feed = (channelId ? channels?.value : conversations)?.find((candidate) => candidate.id === id);
  if (feed) return { name: titleOf(feed), url: urlOf(feed), open: id === (route.channelId ?? route.conversationId) };
  return channelId && channels?.value ? "gone" : undefined;
}
