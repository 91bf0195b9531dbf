import { Check, type LucideIcon } from "lucide-react";
import { useState } from "react";
import { TOAST } from "../app/actions";
import { showAlert } from "../app/view";

const CONFIRM_MS = 1500;

/** Copies text. The icon turns into a tick for a moment. Give `refusal` for a secret, which no alert may show. */
export function useCopy(restingIcon: LucideIcon, owner = TOAST, refusal?: string) {
  const [copied, setCopied] = useState(false);
  const copy = async (text: string) => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), CONFIRM_MS);
      return true;
    } catch {
      // Browsers offer no clipboard API over plain HTTP.
      showAlert(owner, refusal ?? `This browser won't copy for you, so copy it from here: ${text}`);
      return false;
    }
  };
  return { icon: copied ? Check : restingIcon, copy };
}
