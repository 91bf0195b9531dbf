import { SendHorizontal } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { BODY_RULE, MAX_BODY } from "../api/text.json";
import type { Channel } from "../api/types";
import { focusComposer } from "../app/focus";
import { useMe, useSession, useStore } from "../app/hooks";
import { clearAlert, clearNotice, setEditing, showAlert } from "../app/view";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { CopyText } from "./KeptText";
import { rowId } from "./MessageRow";
import { TextBox } from "./TextBox";
import { isBlank, lengthOf, newNonce, trimmedBody } from "./text";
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
}

export function Composer({ label, placeholder, view, channel, closed }: Props) {
  const { store, sender } = useSession();
  const me = useMe();
  const { path } = view;
  const draft = useStore((state) => state.drafts[path]);
  const sending = useStore((state) => state.outbox.some(({ list, failure }) => list === path && !failure));
  const box = useRef<HTMLTextAreaElement>(null);
  const noteId = useId();
  const retriable = useRefusals(path, box);
  const note = channel?.canSend === false ? "You can't send messages in this channel." : closed;
  const body = trimmedBody(draft?.text ?? "");
  const left = MAX_BODY - lengthOf(body);

  useEffect(() => {
    // The composer doesn't take the focus from a place where the person's keystrokes may be going.
    const typing = document.activeElement?.matches("[role=dialog] *, input[type=search], .notices");
    if (!typing) focusComposer(box.current?.closest("main, aside"));
  }, []);

  const type = (text: string) => store.dispatch({ type: "drafted", key: path, draft: text ? { text } : undefined });
  const submit = () => {
    if (isBlank(body) || left < 0) return showAlert(path, BODY_RULE);
    sender.send(path, body, draft?.nonce ?? newNonce());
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
      {note ? (
        <div className="composer-note">
          <p id={noteId}>{note}</p>
          {draft && <CopyText text={draft.text} />}
        </div>
      ) : (
        <Alert owner={path}>{retriable && draft?.nonce && <Button onClick={submit}>Retry</Button>}</Alert>
      )}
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
