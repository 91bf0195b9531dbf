import * as Radix from "@radix-ui/react-dialog";
import { X } from "lucide-react";
import { type FormEvent, type ReactNode, useEffect, useEffectEvent, useRef, useState } from "react";
import { DIALOG, useAction } from "../app/actions";
import { focusComposer } from "../app/focus";
import { clearAlert, useView } from "../app/view";
import { Alert } from "./Alert";
import { Button, IconButton } from "./Button";

export interface Closable {
  onClose(): void;
}

interface DialogProps extends Closable {
  title: string;
  description?: ReactNode;
  wide?: boolean;
  children?: ReactNode;
}

/**
 * Finds the elements to refocus on closing, best first. A menu item is about to vanish, so its menu's button is used
 * instead. A row's buttons vanish too, and the row itself may be gone by then.
 */
function openers(): (HTMLElement | null | undefined)[] {
  const focused = document.activeElement as HTMLElement | null;
  const triggerId = focused?.closest("[role=menu]")?.getAttribute("aria-labelledby");
  const opener = triggerId ? document.getElementById(triggerId) : focused;
  return [opener, opener?.closest<HTMLElement>("article, li"), opener?.closest<HTMLElement>("aside")];
}

function DialogFrame({ title, description, wide, onClose, children }: DialogProps) {
  const [returnTo] = useState(openers);
  const [openedAt] = useState(location.pathname);
  const pressedOutside = useRef(false);
  const closed = useEffectEvent(onClose);
  useEffect(() => {
    // A dialog's alert is kept, because an invite link is refused before its dialog opens.
    if (useView.getState().alert?.owner !== DIALOG) clearAlert();
    // Unmounting counts as closing, so that a dialog whose subject vanished doesn't reopen if the subject returns.
    return () => closed();
  }, []);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        {/* Radix's overlay is avoided: its scroll lock adds a <style> that the Content-Security-Policy refuses. */}
        {/* biome-ignore lint/a11y: Escape and the dialog's own button close it too */}
        <div
          className="backdrop"
          onMouseDown={(event) => {
            pressedOutside.current = event.target === event.currentTarget;
            if (pressedOutside.current) event.preventDefault();
          }}
          onClick={(event) => pressedOutside.current && event.target === event.currentTarget && onClose()}
        >
          <Radix.Content
            className={`dialog ${wide ? "wide" : ""}`}
            {...(!description && { "aria-describedby": undefined })}
            // Radix would close on any press outside, even the second half of the double click that opened the dialog.
            onPointerDownOutside={(event) => event.preventDefault()}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (document.activeElement !== document.body) return;
              if (location.pathname !== openedAt && focusComposer()) return;
              returnTo.find((element) => element?.isConnected)?.focus({ preventScroll: true });
            }}
          >
            <Radix.Title>{title}</Radix.Title>
            {description && <Radix.Description className="description">{description}</Radix.Description>}
            {children}
          </Radix.Content>
        </div>
      </Radix.Portal>
    </Radix.Root>
  );
}

/** A dialog whose controls act at once. */
export function Dialog({ children, ...frame }: DialogProps) {
  return (
    <DialogFrame {...frame}>
      <div className="dialog-body">{children}</div>
      <Alert owner={DIALOG} />
      <IconButton className="dialog-close" icon={X} label="Close" onClick={frame.onClose} />
    </DialogFrame>
  );
}

interface FormProps extends DialogProps {
  confirm: string;
  danger?: boolean;
  action(): Promise<unknown>;
}

/** A dialog with one action to confirm. It closes when the action succeeds. */
export function FormDialog({ confirm, danger, action, children, ...frame }: FormProps) {
  const { busy, run } = useAction(DIALOG);
  const submit = async (event: FormEvent) => {
    event.preventDefault();
    event.stopPropagation();
    if (await run(action)) frame.onClose();
  };
  return (
    <DialogFrame {...frame}>
      <form onSubmit={submit} noValidate>
        {children && <div className="dialog-body">{children}</div>}
        <Alert owner={DIALOG} />
        <div className="dialog-actions">
          <Button tone="quiet" onClick={frame.onClose}>
            Cancel
          </Button>
          <Button type="submit" tone={danger ? "danger" : "accent"} aria-busy={busy}>
            {confirm}
          </Button>
        </div>
      </form>
    </DialogFrame>
  );
}

/** Tracks which of a component's dialogs is open. */
export function useDialog<Name>() {
  const [open, show] = useState<Name | null>(null);
  return { open, show, onClose: () => show(null) };
}
