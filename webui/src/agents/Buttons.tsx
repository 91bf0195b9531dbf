import { Check } from "lucide-react";
import { useEffect, useState } from "react";
import type { Message } from "../api/types";
import { TOAST, useAction } from "../app/actions";
import { handingFocusTo } from "../app/focus";
import { useServer } from "../app/hooks";
import { http } from "../app/http";
import { Button } from "../ui/Button";

/** A pressed button shows a tick, and takes no second press, for this long. */
const PRESSED_MS = 2000;

const keepsFocus = handingFocusTo("article");

/** The buttons on an agent's message. */
export function Buttons({ message }: { message: Message }) {
  const timedOut = Boolean(useServer(message.serverId)?.timeout);
  return (
    <div className="buttons">
      {message.actions?.map(({ id, label }) => (
        <Pressable key={id} path={`/messages/${message.id}/actions/${id}`} label={label} disabled={timedOut} />
      ))}
    </div>
  );
}

function Pressable({ path, label, disabled }: { path: string; label: string; disabled: boolean }) {
  const { busy, run } = useAction(TOAST);
  const [pressed, setPressed] = useState(false);
  useEffect(() => {
    if (!pressed) return;
    const timer = setTimeout(() => setPressed(false), PRESSED_MS);
    return () => clearTimeout(timer);
  }, [pressed]);
  const press = () => pressed || run(() => http.send("POST", path).then(() => setPressed(true)));
  return (
    <Button ref={keepsFocus} aria-busy={busy} aria-disabled={pressed} disabled={disabled} onClick={press}>
      <bdi>{label}</bdi>
      {pressed && <Check aria-hidden />}
    </Button>
  );
}
