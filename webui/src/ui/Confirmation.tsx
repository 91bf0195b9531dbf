import { type ReactNode, useEffect, useEffectEvent } from "react";
import { createPortal } from "react-dom";
import type { Closable } from "./Dialog";

const SHOWN_MS = 8000;

/** Says for a while that an action worked, when nothing else on screen would show it. */
export function Confirmation({ onClose, children }: Closable & { children: ReactNode }) {
  const expire = useEffectEvent(onClose);
  useEffect(() => {
    const timer = setTimeout(expire, SHOWN_MS);
    return () => clearTimeout(timer);
  }, []);
  return createPortal(
    <p className="toast confirmation" role="status">
      {children}
    </p>,
    document.body,
  );
}
