/** Loads the components of deferred.ts. They come as one file, so a tab that has it needs nothing more from Hearth. */
import { type ComponentType, useEffect, useEffectEvent } from "react";
import { create } from "zustand";
import type { Closable } from "../ui/Dialog";
import { TOAST } from "./actions";
import { showAlert, showPanel } from "./view";

type Parts = typeof import("../deferred");

const useParts = create<Partial<Parts>>(() => ({}));
let loading: Promise<boolean> | undefined;
let failedUrl: string | undefined;

export const useIsLoaded = (name: keyof Parts) => useParts((parts) => name in parts);

/** Resolves to whether they have loaded. After a failure, the next call tries again. */
export function loadDeferred(): Promise<boolean> {
  // Chrome remembers a failed import until the page is reloaded, but its error names the URL, which can be varied.
  loading ??= (failedUrl ? import(/* @vite-ignore */ `${failedUrl}?at=${Date.now()}`) : import("../deferred")).then(
    (parts: Parts) => {
      useParts.setState(parts);
      return true;
    },
    (error) => {
      failedUrl ??= String(error).match(/https?:\S+\.js/)?.[0];
      loading = undefined;
      return false;
    },
  );
  return loading;
}

/** Stands for one of those components. If it can't be loaded, it closes and says why. */
export function deferred<Name extends keyof Parts>(name: Name): Parts[Name] {
  // biome-ignore lint/correctness/noComponentHookFactories: it is called only as a module loads, as `lazy` is
  function Deferred(props: Partial<Closable>) {
    const Part = useParts((parts) => parts[name]) as ComponentType<typeof props> | undefined;
    const giveUp = useEffectEvent(() => {
      if (props.onClose) props.onClose();
      else showPanel(null);
      showAlert(TOAST, "That part of Hearth didn't load; check your connection, or reload the page.");
    });
    useEffect(() => {
      if (!Part) void loadDeferred().then((loaded) => loaded || giveUp());
    }, [Part]);
    return Part ? <Part {...props} /> : null;
  }
  return Deferred as Parts[Name];
}
