import { Copy } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../ui/Button";
import { useCopy } from "../ui/useCopy";

export function CopyText({ text }: { text: string }) {
  const { icon, copy } = useCopy(Copy);
  return <IconButton icon={icon} label="Copy text" onClick={() => copy(text)} />;
}

/** Shows text that can't be sent any more, so that the person can copy it. */
export function KeptText({ texts, children }: { texts: string[]; children?: ReactNode }) {
  const text = texts.join("\n\n");
  return (
    <div className="kept-text">
      <textarea aria-label="Unsent text" dir="auto" readOnly value={text} />
      <CopyText text={text} />
      {children}
    </div>
  );
}
