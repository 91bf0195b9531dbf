import { SendHorizontal } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { BODY_RULE, MAX_BODY } from "../api/text.json";
import type { Channel } from "../api/types";
import { focusComposer } from "../app/focus";
import { useMe, useSession, useStore } from "../app/hooks";
import { clearAlert, setEditing, showAlert } from "../app/view";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { rowId } from "./MessageRow";
import { send } from "./send";
import { TextBox } from "./TextBox";
import { lengthOf, newNonce, trimmed } from "./text";
import type { ListView } from "./useList";

/** The composer shows how many characters are left once there are this many or fewer. */
const NEARLY_FULL = 200;

interface Props {
  label: "Message" | "Reply";
  placeholder: string;
  view: ListView;
  channel?: Channel;
}

export function Composer({ label, placeholder, view, channel }: Props) {
  const session = useSession();
  const me = useMe();
  const { path } = view;
  const draft = useStore((state) => state.drafts[path]);
  const unsent = useStore((state) => path in state.drafts || state.outbox.some(({ list }) => list === path));
  const box = useRef<HTMLTextAreaElement>(null);
  const noteId = useId();
  const forbidden = channel?.canSend === false;
  const body = trimmed(draft?.text ?? "");
  const left = MAX_BODY - lengthOf(body);

  useEffect(() => {
    // The composer doesn't take the focus from a dialog or the search box, where the person may be typing.
    const typing = document.activeElement?.matches("[role=dialog] *, input[type=search]");
    if (!typing) focusComposer(box.current?.closest("main, aside"));
  }, []);
  // A send that seemed to fail may turn out to have arrived, and then its alert is cleared.
  useEffect(() => (unsent ? undefined : clearAlert(path)), [unsent, path]);

  const type = (text: string) => session.store.dispatch({ type: "typed", list: path, text });
  const submit = () => {
    if (!body || left < 0) return showAlert(path, BODY_RULE);
    type("");
    void send(session, view, body, draft?.nonce ?? newNonce());
    box.current?.focus();
  };
  const editLast = (event: KeyboardEvent) => {
    if (event.key !== "ArrowUp" || draft) return;
    const last = view.entry?.value?.messages.findLast(({ author }) => author?.id === me.id);
    if (!last) return;
    event.preventDefault();
    setEditing(rowId(path, last.id));
  };

  return (
    <div className="composer">
      {!forbidden && <Alert owner={path}>{draft?.nonce && <Button onClick={submit}>Retry</Button>}</Alert>}
      {forbidden && (
        <p className="composer-note" id={noteId}>
          You can't send messages in this channel.
        </p>
      )}
      <div className="composer-box">
        <TextBox
          ref={box}
          aria-label={label}
          aria-describedby={forbidden ? noteId : undefined}
          placeholder={forbidden ? "" : placeholder}
          enterKeyHint="send"
          disabled={forbidden}
          value={draft?.text ?? ""}
          serverId={channel?.serverId}
          onChange={type}
          onSubmit={() => draft && submit()}
          onKeyDown={editLast}
        />
        {left <= NEARLY_FULL && <span className={left < 0 ? "left over" : "left"}>{left}</span>}
        <Button tone="accent" aria-label="Send" title="Send" disabled={forbidden} onClick={submit}>
          <SendHorizontal aria-hidden />
        </Button>
      </div>
    </div>
  );
}
