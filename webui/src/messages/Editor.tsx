import { useEffect, useRef, useState } from "react";
import type { Message } from "../api/types";
import { useAction } from "../app/actions";
import { focusComposer } from "../app/focus";
import { http } from "../app/http";
import { setEditing } from "../app/view";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { TextBox } from "./TextBox";

export function Editor({ message }: { message: Message }) {
  const box = useRef<HTMLTextAreaElement>(null);
  const [text, setText] = useState(message.body);
  const { owner, busy, run } = useAction();

  useEffect(() => {
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, []);

  const close = () => {
    focusComposer(box.current?.closest("main, aside"));
    setEditing(null);
  };
  const save = async () => {
    if (text === message.body || (await run(() => http.send("PATCH", `/messages/${message.id}`, { body: text }))))
      close();
  };

  return (
    <div className="editor">
      <TextBox
        ref={box}
        aria-label="Edit message"
        value={text}
        serverId={message.serverId}
        onChange={setText}
        onSubmit={save}
        onKeyDown={(event) => {
          if (event.key !== "Escape") return;
          event.preventDefault();
          close();
        }}
      />
      <Alert owner={owner} />
      <div className="editor-actions">
        <Button tone="accent" aria-busy={busy} onClick={save}>
          Save
        </Button>
        <Button tone="quiet" onClick={close}>
          Cancel
        </Button>
      </div>
    </div>
  );
}
