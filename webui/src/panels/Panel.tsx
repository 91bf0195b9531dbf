import { type LucideIcon, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { focusComposer, handingFocusTo } from "../app/focus";
import { IconButton } from "../ui/Button";

interface Props {
  title: string;
  icon: LucideIcon;
  className?: string;
  closeLabel?: string;
  onClose?(): void;
  /** The panel takes the focus when it opens, because it is far from the button that opened it. */
  takesFocus?: boolean;
  /** Controls for the header. */
  tools?: ReactNode;
  children: ReactNode;
}

/** The column to the right of the messages. */
export function Panel({
  title,
  icon: Icon,
  className = "",
  closeLabel = "Close panel",
  onClose,
  takesFocus,
  tools,
  children,
}: Props) {
  const panel = useRef<HTMLElement>(null);
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  const closable = onClose !== undefined;
  useEffect(() => {
    if (takesFocus) panel.current?.focus();
    return () => {
      if (!closable || document.activeElement !== document.body) return;
      opener?.focus({ preventScroll: true });
      if (document.activeElement === document.body) focusComposer();
    };
  }, [takesFocus, closable, opener]);
  return (
    <aside ref={panel} className={`panel ${className}`} aria-label={title} tabIndex={-1}>
      <header className="bar">
        <Icon aria-hidden />
        <h2>{title}</h2>
        {tools}
        {onClose && <IconButton icon={X} label={closeLabel} onClick={onClose} />}
      </header>
      {children}
    </aside>
  );
}

/** A ref for what can vanish from a panel while it has the focus. The panel takes the focus then. */
export const keepsFocus = handingFocusTo("aside");
