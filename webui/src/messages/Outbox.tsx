import { useNamedMe, useSession, useStore } from "../app/hooks";
import type { MessageList } from "../store/queries";
import { Avatar, Name } from "../ui/Avatar";
import { Button } from "../ui/Button";
import { CopyText } from "./KeptText";
import { MarkedText } from "./MarkedText";
import type { ListView } from "./useList";

/** Shows the messages sent to this list that the server hasn't confirmed. */
export function Outbox({ view, list }: { view: ListView; list: MessageList }) {
  const { store, sender } = useSession();
  const me = useNamedMe();
  const offline = useStore((state) => state.connection === "down");
  const latestId = list.messages.at(-1)?.id ?? 0;
  const outbox = useStore((state) => state.outbox).filter(
    ({ list: path, messageId }) => path === view.path && !(messageId && messageId <= latestId),
  );
  // One button retries them all, which keeps their order.
  const retriable = outbox.filter(({ failure }) => failure && !failure.final);

  return outbox.map(({ nonce, body, failure, messageId }) => {
    const Row = failure ? "div" : "article";
    const waiting = offline && !messageId;
    return (
      <Row key={nonce} className="message outgoing" {...(!failure && { "aria-label": body, "aria-busy": true })}>
        <Avatar account={me} />
        <div className="byline">
          <Name account={me} />{" "}
          <span className={failure ? "state failed" : "state"}>
            {failure ? "Didn't go out" : waiting ? "Waiting for the connection…" : "Sending…"}
          </span>
        </div>
        <p className="body" dir="auto">
          <MarkedText text={body} />
        </p>
        {failure?.reason && <p className="reason">{failure.reason}</p>}
        {(failure || waiting) && (
          <div className="editor-actions">
            {nonce === retriable.at(-1)?.nonce && (
              <Button onClick={() => sender.retry(view.path)}>{retriable.length > 1 ? "Retry all" : "Retry"}</Button>
            )}
            <Button tone="quiet" onClick={() => store.dispatch({ type: "unqueued", nonce })}>
              Discard
            </Button>
            {failure && <CopyText text={body} />}
          </div>
        )}
      </Row>
    );
  });
}
