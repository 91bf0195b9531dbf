import type { MenuContentProps } from "@radix-ui/react-menu";
import type { LucideIcon } from "lucide-react";
import { useId, useRef, useState } from "react";
import { deferred, useIsLoaded } from "../app/deferring";
import { IconButton } from "./Button";

const MenuPopup = deferred("MenuPopup");
export const MenuItem = deferred("MenuItem");
export const MenuCheckbox = deferred("MenuCheckbox");
export const MenuRule = () => <div className="menu-rule" aria-hidden />;

interface Props extends Pick<MenuContentProps, "side" | "align" | "className" | "onKeyDown" | "children"> {
  icon: LucideIcon;
  label: string;
  onOpenChange?(open: boolean): void;
}

/** A button that opens a menu. It stands apart from its popup, whose code the first screen doesn't wait for. */
export function Menu({ icon, label, onOpenChange, ...popup }: Props) {
  const id = useId();
  const button = useRef<HTMLButtonElement>(null);
  const [open, setOpen] = useState(false);
  // The popup is mounted while it is closed too, because it has to see the key that opens it.
  const loaded = useIsLoaded("MenuPopup");
  const show = (wanted: boolean) => {
    setOpen(wanted);
    onOpenChange?.(wanted);
  };
  return (
    <>
      <IconButton
        {...{ id, icon, label }}
        ref={button}
        aria-haspopup="menu"
        aria-expanded={open}
        aria-controls={open && loaded ? `${id}-menu` : undefined}
        onPointerDown={(event) => {
          if (event.button !== 0 || event.ctrlKey) return;
          // The focus goes to the menu.
          if (!open) event.preventDefault();
          show(!open);
        }}
        onKeyDown={(event) => {
          if (!["Enter", " ", "ArrowDown"].includes(event.key)) return;
          event.preventDefault();
          show(!open || event.key === "ArrowDown");
        }}
      />
      {(open || loaded) && (
        <MenuPopup
          id={`${id}-menu`}
          aria-labelledby={id}
          {...{ open, button }}
          onClose={() => show(false)}
          {...popup}
        />
      )}
    </>
  );
}
