import { useEffect, useRef } from "react";
import type { Message } from "../api/types";
import { useAction } from "../app/actions";
import { focusComposer } from "../app/focus";
import { useSession, useStore } from "../app/hooks";
import { http } from "../app/http";
import { setEditing, useView } from "../app/view";
import { Alert } from "../ui/Alert";
import { Button } from "../ui/Button";
import { TextBox } from "./TextBox";

/** Whether a row shows its editor. A changed text is a draft, so its editor stays open until it is saved or cancelled. */
export function useEditing(rowId: string): boolean {
  const opened = useView((view) => view.editing === rowId);
  return useStore((state) => rowId in state.drafts) || opened;
}

export function Editor({ rowId, message }: { rowId: string; message: Message }) {
  const { store } = useSession();
  const box = useRef<HTMLTextAreaElement>(null);
  const text = useStore((state) => state.drafts[rowId]?.text) ?? message.body;
  const opened = useView((view) => view.editing === rowId);
  const { owner, busy, run } = useAction();

  useEffect(() => {
    // An editor that only comes back into view doesn't take the focus.
    if (!opened) return;
    box.current?.focus();
    box.current?.setSelectionRange(box.current.value.length, box.current.value.length);
  }, [opened]);

  const close = () => {
    if (box.current?.closest(".editor")?.matches(":focus-within")) focusComposer(box.current.closest("main, aside"));
    store.dispatch({ type: "drafted", key: rowId });
    if (useView.getState().editing === rowId) setEditing(null);
  };
  const save = async () => {
    if (text === message.body) return close();
    const saved = await run(() => http.send("PATCH", `/messages/${message.id}`, { body: text }));
    // The person may have typed on while the edit was being saved.
    if (saved && store.getState().drafts[rowId]?.text === text) close();
  };

  return (
    <div className="editor">
      <TextBox
        ref={box}
        aria-label="Edit message"
        value={text}
        alertOwner={owner}
        serverId={message.serverId}
        onChange={(typed) => store.dispatch({ type: "drafted", key: rowId, draft: { text: typed } })}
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
