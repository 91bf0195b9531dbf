import * as Radix from "@radix-ui/react-menu";
import { Check, type LucideIcon } from "lucide-react";
import { type ReactNode, type RefObject, useRef } from "react";
import type { Closable } from "./Dialog";

interface PopupProps extends Radix.MenuContentProps, Closable {
  open: boolean;
  button: RefObject<HTMLButtonElement | null>;
}

// The menu is not modal, because Radix's scroll lock adds a <style> element that the Content-Security-Policy refuses.
export function MenuPopup({ open, button, onClose, className = "", ...content }: PopupProps) {
  const wentElsewhere = useRef(false);
  return (
    <Radix.Root open={open} modal={false} onOpenChange={onClose}>
      <Radix.Anchor virtualRef={button as RefObject<HTMLElement>} />
      <Radix.Portal>
        <Radix.Content
          className={`menu ${className}`}
          sideOffset={6}
          collisionPadding={8}
          loop
          onInteractOutside={(event) => {
            // The button closes the menu by itself.
            const pressed = event.detail.originalEvent.type === "pointerdown";
            if (pressed && button.current?.contains(event.target as Node)) event.preventDefault();
            else wentElsewhere.current = true;
          }}
          onCloseAutoFocus={(event) => {
            event.preventDefault();
            if (!wentElsewhere.current) button.current?.focus();
            wentElsewhere.current = false;
          }}
          {...content}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}

interface ItemProps {
  icon?: LucideIcon;
  danger?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, danger, onSelect, children }: ItemProps) {
  return (
    <Radix.Item className={`menu-item ${danger ? "destructive" : ""}`} onSelect={onSelect}>
      {children}
      {Icon && <Icon aria-hidden />}
    </Radix.Item>
  );
}

export function MenuCheckbox({ children, ...item }: Radix.MenuCheckboxItemProps) {
  return (
    <Radix.CheckboxItem className="menu-item" {...item}>
      {children}
      <span className="menu-check">
        <Check aria-hidden />
      </span>
    </Radix.CheckboxItem>
  );
}
