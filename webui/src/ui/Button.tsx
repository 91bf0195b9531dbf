import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = ComponentProps<"button">;

export function Button({ tone = "plain", ...props }: Props & { tone?: "accent" | "danger" | "plain" | "quiet" }) {
  return <button type="button" className={`button ${tone}`} {...props} />;
}

interface IconProps extends Props {
  icon: LucideIcon;
  label: string;
  danger?: boolean;
}

export function IconButton({ icon: Icon, label, danger, className = "", ...props }: IconProps) {
  return (
    <button
      type="button"
      className={`icon-button ${danger ? "destructive" : ""} ${className}`}
      aria-label={label}
      title={label}
      {...props}
    >
      <Icon aria-hidden />
    </button>
  );
}
