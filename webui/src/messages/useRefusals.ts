import { type RefObject, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { listen, useSession, useStore } from "../app/hooks";
import { clearAlert, showAlert } from "../app/view";
import type { Outgoing } from "../store/state";

/**
 * Shows a list's refusals at its composer, and returns whether the last one is worth a retry.
 *
 * A message that was just refused returns to the composer if that is empty. The person may already be starting the next
 * one, so it returns selected, and typing over it puts it back in the outbox. That way the two are never joined.
 */
export function useRefusals(path: string, box: RefObject<HTMLTextAreaElement | null>): boolean {
  const { store, sender } = useSession();
  const [retriable, setRetriable] = useState(false);
  const returned = useRef<Outgoing>(null);

  useEffect(
    () =>
      sender.onRefusal(path, ({ message, code, retryAfter, transient }, returnable) => {
        showAlert(path, code === "too_fast" ? `${message} Try again in ${retryAfter}s.` : message);
        setRetriable(transient);
        if (!returnable || path in store.getState().drafts) return;
        const { body: text, nonce } = returnable;
        flushSync(() => store.dispatch({ type: "drafted", key: path, draft: { text, nonce } }));
        store.dispatch({ type: "unqueued", nonce });
        box.current?.setSelectionRange(0, text.length);
        returned.current = returnable;
      }),
    [store, sender, path, box],
  );

  useEffect(() => {
    const textarea = box.current;
    if (!textarea) return;
    const forget = () => {
      returned.current = null;
    };
    const stops = [
      listen<InputEvent>(textarea, "beforeinput", ({ inputType }) => {
        const outgoing = returned.current;
        forget();
        if (!outgoing || store.getState().drafts[path]?.nonce !== outgoing.nonce) return;
        const replaced = textarea.selectionEnd - textarea.selectionStart === textarea.value.length;
        if (replaced && inputType.startsWith("insert")) store.dispatch({ type: "queued", outgoing });
      }),
      // A person who selects the text themselves means to replace it.
      listen(textarea, "pointerdown", forget),
      listen<KeyboardEvent>(textarea, "keydown", (e) => e.key === "a" && (e.ctrlKey || e.metaKey) && forget()),
    ];
    return () => {
      for (const stop of stops) stop();
    };
  }, [store, path, box]);

  // The alert goes once the refused messages have gone out or been discarded.
  const refused = useStore((state) => !!state.drafts[path]?.nonce || state.outbox.some(({ list }) => list === path));
  useEffect(() => (refused ? undefined : clearAlert(path)), [refused, path]);

  return retriable;
}
