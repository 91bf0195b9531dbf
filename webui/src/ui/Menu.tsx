import * as Dropdown from "@radix-ui/react-dropdown-menu";
import { Check, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

interface MenuProps extends Pick<Dropdown.DropdownMenuContentProps, "side" | "align" | "className" | "onKeyDown"> {
  trigger: ReactNode;
  onOpenChange?(open: boolean): void;
  children: ReactNode;
}

// The menu is not modal, because Radix's scroll lock adds a <style> element that the Content-Security-Policy refuses.
export function Menu({ trigger, onOpenChange, className = "", ...content }: MenuProps) {
  return (
    <Dropdown.Root modal={false} onOpenChange={onOpenChange}>
      <Dropdown.Trigger asChild>{trigger}</Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content className={`menu ${className}`} sideOffset={6} collisionPadding={8} loop {...content} />
      </Dropdown.Portal>
    </Dropdown.Root>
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
    <Dropdown.Item className={`menu-item ${danger ? "destructive" : ""}`} onSelect={onSelect}>
      {children}
      {Icon && <Icon aria-hidden />}
    </Dropdown.Item>
  );
}

export function MenuCheckbox({ children, ...item }: Dropdown.DropdownMenuCheckboxItemProps) {
  return (
    <Dropdown.CheckboxItem className="menu-item" {...item}>
      {children}
      <span className="menu-check">
        <Check aria-hidden />
      </span>
    </Dropdown.CheckboxItem>
  );
}

export const MenuRule = () => <div className="menu-rule" aria-hidden />;
