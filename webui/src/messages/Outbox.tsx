import { useMe, useSession, useStore } from "../app/hooks";
import type { MessageList } from "../store/queries";
import { Avatar, Name } from "../ui/Avatar";
import { Button } from "../ui/Button";
import { send } from "./send";
import type { ListView } from "./useList";

/** Shows the messages sent to this list that the server hasn't confirmed. */
export function Outbox({ view, list }: { view: ListView; list: MessageList }) {
  const session = useSession();
  const me = useMe();
  const outbox = useStore((state) => state.outbox);
  const latestId = list.messages.at(-1)?.id ?? 0;
  return outbox
    .filter(({ list: path, messageId }) => path === view.path && !(messageId && messageId <= latestId))
    .map(({ nonce, body, failed }) => {
      const Row = failed ? "div" : "article";
      return (
        <Row key={nonce} className="message outgoing" {...(!failed && { "aria-label": body, "aria-busy": true })}>
          <Avatar account={me} />
          <div className="byline">
            <Name account={me} />{" "}
            <span className={failed ? "state failed" : "state"}>{failed ? "Didn't go out" : "Sending…"}</span>
          </div>
          <p className="body" dir="auto">
            {body}
          </p>
          {failed && (
            <div className="editor-actions">
              <Button onClick={() => send(session, view, body, nonce)}>Retry</Button>
              <Button tone="quiet" onClick={() => session.store.dispatch({ type: "settled", nonce })}>
                Discard
              </Button>
            </div>
          )}
        </Row>
      );
    });
}
