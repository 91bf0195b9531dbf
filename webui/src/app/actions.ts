/** Runs the actions that a person asks for, and shows their refusals. */
import { useEffect, useId, useRef, useState } from "react";
import { asRefusal } from "../api/http";
import { clearAlert, showAlert } from "./view";

/** The alert owner for refusals that have no form to appear in. */
export const TOAST = "toast";
/** The alert owner for refusals inside a dialog. Only one dialog is open at a time. */
export const DIALOG = "dialog";

const SETTLE_MS = 2000;

let dialogActedAt = 0;

/** Whether the person has just confirmed something in a dialog, and so probably caused what is happening now. */
export const hasJustActed = () => Date.now() - dialogActedAt < SETTLE_MS;

/** Runs the action and resolves to whether it succeeded. A refusal shows as `owner`'s alert. */
export async function attempt(owner: string, action: () => Promise<unknown>): Promise<boolean> {
  clearAlert();
  if (owner === DIALOG) dialogActedAt = Date.now();
  try {
    await action();
    return true;
  } catch (error) {
    showAlert(owner, asRefusal(error).message);
    return false;
  }
}

/** Like `attempt`, but a second try is ignored while the first is under way. */
export function useAction(givenOwner?: string) {
  const ownId = useId();
  const owner = givenOwner ?? ownId;
  const [busy, setBusy] = useState(false);
  const run = async (action: () => Promise<unknown>) => {
    if (busy) return false;
    setBusy(true);
    return attempt(owner, action).finally(() => setBusy(false));
  };
  return { owner, busy, run };
}

/** A setting that shows its new value at once, until the server's event confirms it or the save is refused. */
export function useSetting<T>(owner: string, stored: T, save: (value: T) => Promise<unknown>) {
  const [wanted, setWanted] = useState<{ value: T; saved: boolean } | null>(null);
  const saves = useRef<Promise<unknown>>(Promise.resolve());
  const confirmed = JSON.stringify(wanted?.value) === JSON.stringify(stored);

  useEffect(() => {
    if (!wanted?.saved) return;
    // If someone else has changed the setting since, no confirmation comes, so the wait is limited.
    const timer = setTimeout(() => setWanted(null), confirmed ? 0 : SETTLE_MS);
    return () => clearTimeout(timer);
  }, [wanted, confirmed]);

  const change = (value: T) => {
    const mine = { value, saved: false };
    setWanted(mine);
    saves.current = saves.current.then(async () => {
      const saved = await attempt(owner, () => save(value));
      setWanted((latest) => (latest !== mine ? latest : saved ? { value, saved } : null));
    });
  };
  return [wanted ? wanted.value : stored, change] as const;
}
