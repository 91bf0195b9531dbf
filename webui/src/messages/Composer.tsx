import { SendHorizontal } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useMemo, useRef, useState } from "react";
import { AgentsOffer, HiddenThreadWarning } from "../agents/Showing";
import { BODY_RULE, MAX_BODY } from "../api/text.json";
import type { Channel, Timeout } from "../api/types";
import { focusComposer } from "../app/focus";
import { useMe, useServer, useSession, useStore } from "../app/hooks";
import { clearAlert, clearNotice, setEditing, showAlert } from "../app/view";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { CopyText } from "./KeptText";
import { rowId } from "./MessageRow";
import { MAX_PARTS, toParts } from "./parts";
import { TextBox } from "./TextBox";
import { TypingSigns } from "./TypingSigns";
import { isBlank, isolated, lengthOf, newNonce, trimmedBody } from "./text";
import { momentOf } from "./time";
import type { ListView } from "./useList";
import { useRefusals } from "./useRefusals";

/** The composer shows how many characters are left once there are this many or fewer. */
const NEARLY_FULL = 200;

interface Props {
  label: "Message" | "Reply";
  placeholder: string;
  view: ListView;
  channel?: Channel;
  /** Why nothing can be sent here, if the reason isn't the channel's permissions. */
  closed?: string;
  /** The list is a thread under an agent's message. */
  underAgent?: boolean;
}

export function Composer({ label, placeholder, view, channel, closed, underAgent }: Props) {
  const { store, sender, typing } = useSession();
  const me = useMe();
  const { path } = view;
  const { target } = view.query;
  const server = useServer(channel?.serverId);
  const timeout = server?.timeout;
  const agentsMayRead = server?.allowAgents && !channel?.private;
  const hidesAgents = agentsMayRead && !server.showAgents;
  /** The last message that was written here while agents were hidden. */
  const [sentBlind, setSentBlind] = useState("");
  if (sentBlind && !hidesAgents) setSentBlind("");
  const draft = useStore((state) => state.drafts[path]);
  const sending = useStore((state) => state.outbox.some(({ list, failure }) => list === path && !failure));
  const box = useRef<HTMLTextAreaElement>(null);
  const noteId = useId();
  const retriable = useRefusals(path, box);
  const denied = channel?.canSend === false ? "You can't send messages in this channel." : closed;
  const note = timeout ? describeTimeout(timeout) : denied;
  const body = trimmedBody(draft?.text ?? "");
  const left = MAX_BODY - lengthOf(body);
  const parts = useMemo(() => (left < 0 ? toParts(body) : undefined), [body, left]);

  useEffect(() => {
    // The composer doesn't take the focus from a place where the person's keystrokes may be going.
    const busy = document.activeElement?.matches("[role=dialog] *, input[type=search], .notices");
    if (!busy) focusComposer(box.current?.closest("main, aside"));
  }, []);

  const type = (text: string) => {
    store.dispatch({ type: "drafted", key: path, draft: text ? { text } : undefined });
    typing.typed(target, !text);
  };
  const submit = () => {
    if (isBlank(body) || left < 0) return showAlert(path, BODY_RULE);
    sender.send(path, body, draft?.nonce ?? newNonce());
    sent();
  };
  const submitParts = (bodies: string[]) => {
    sender.sendParts(
      path,
      bodies.map((part) => ({ body: part, nonce: newNonce() })),
    );
    sent();
  };
  const sent = () => {
    typing.sent(target);
    setSentBlind(body);
    type("");
    clearAlert();
    clearNotice();
    view.toPresent();
    box.current?.focus();
  };
  const editLast = (event: KeyboardEvent) => {
    const list = view.entry?.value;
    // While the person's last message is on its way or isn't loaded, the last one here is an earlier one.
    if (event.key !== "ArrowUp" || draft || sending || list?.hasLater) return;
    const last = list?.messages.findLast(({ author }) => author?.id === me.id);
    if (!last) return;
    event.preventDefault();
    setEditing(rowId(path, last.id));
  };

  return (
    <div className="composer">
      <TypingSigns query={view.query} />
      {note ? (
        <div className="composer-note">
          <p id={noteId}>{note}</p>
          {draft && <CopyText text={draft.text} />}
        </div>
      ) : (
        <Alert owner={path}>{retriable && draft?.nonce && <Button onClick={submit}>Retry</Button>}</Alert>
      )}
      {left < 0 && !note && (
        <div className="composer-note">
          <p>{parts ? "Too long for one message." : `Too long, even for ${MAX_PARTS} messages.`}</p>
          {parts && <Button onClick={() => submitParts(parts)}>Post as {parts.length} messages</Button>}
        </div>
      )}
      <div className="advice" aria-live="polite">
        {server && sentBlind && <AgentsOffer server={server} sent={sentBlind} onDecline={() => setSentBlind("")} />}
        {server && underAgent && <HiddenThreadWarning serverId={server.id} text={body} />}
      </div>
      <div className="composer-box">
        <TextBox
          ref={box}
          aria-label={label}
          aria-describedby={note && noteId}
          placeholder={note ? "" : placeholder}
          enterKeyHint="send"
          disabled={Boolean(note)}
          value={draft?.text ?? ""}
          alertOwner={path}
          serverId={channel?.serverId}
          withAgents={agentsMayRead && server.showAgents}
          onChange={type}
          onSubmit={() => draft && submit()}
          onKeyDown={editLast}
        />
        {left <= NEARLY_FULL && <span className={left < 0 ? "left over" : "left"}>{left}</span>}
        <Button tone="accent" aria-label="Send" title="Send" disabled={Boolean(note)} onClick={submit}>
          <SendHorizontal aria-hidden />
        </Button>
      </div>
    </div>
  );
}

function describeTimeout({ until, reason }: Timeout): string {
  const sentence = `You're timed out until ${momentOf(until)}, so you can't send, edit or react in this server.`;
  return reason ? `${sentence} Reason: ${isolated(reason)}` : sentence;
}
