/** Keeps a list's rows in place while the pointer is on it, so that a click lands on the row that it was aimed at. */
import { useEffect, useLayoutEffect, useRef, useState } from "react";

/** A finger leaves the screen between taps, so a list stays held for this long after the pointer has left the page. */
const LINGER_MS = 2000;

export interface Slot<T> {
  key: number;
  item: T;
  /** The item has left the list, and only keeps its place. */
  gone: boolean;
}

interface Options {
  /** What the items are an answer to. A new view, such as another page, is shown at once. */
  view?: string;
  /** The most rows that a held list shows. With 0, newcomers wait until the pointer leaves. */
  room?: number;
}

/** Rows keep their places. Newcomers go to the end, and once there is no room, into gaps that aren't pointed at. */
function hold<T>(before: Slot<T>[], fresh: Slot<T>[], pointed: number, room: number): Slot<T>[] {
  const slots = before.map((slot) => fresh.find(({ key }) => key === slot.key) ?? { ...slot, gone: true });
  const newcomers = room ? fresh.filter((slot) => !slots.includes(slot)) : [];
  slots.push(...newcomers.splice(0, Math.max(room - slots.length, 0)));
  return slots.map((slot, index) => (slot.gone && index !== pointed && newcomers.shift()) || slot);
}

/** The index of the child of `list` that the pointer is on, or -1. */
function usePointed(list: HTMLElement | null): number {
  const [pointed, setPointed] = useState(-1);
  useEffect(() => {
    let timer = 0;
    const over = ({ target }: PointerEvent) => {
      clearTimeout(timer);
      setPointed([...(list?.children ?? [])].findIndex((row) => row.contains(target as Node)));
    };
    const out = ({ relatedTarget }: PointerEvent) => {
      clearTimeout(timer);
      if (!relatedTarget) timer = window.setTimeout(setPointed, LINGER_MS, -1);
    };
    const listening = new AbortController();
    addEventListener("pointerover", over, { signal: listening.signal });
    addEventListener("pointerout", out, { signal: listening.signal });
    return () => listening.abort();
  }, [list]);
  return pointed;
}

/** Fixes the height of each section above the list, which would push it as it grows. Returns the way to undo that. */
function pinSectionsAbove(list: HTMLElement): () => void {
  const { top } = list.getBoundingClientRect();
  const above = [...(list.closest("main, .dialog")?.querySelectorAll("section") ?? [])]
    .map((section) => ({ style: section.style, box: section.getBoundingClientRect() }))
    .filter(({ box }) => box.bottom <= top);
  for (const { style, box } of above) Object.assign(style, { height: `${box.height}px`, overflowY: "auto" });
  return () => {
    for (const { style } of above) Object.assign(style, { height: "", overflowY: "" });
  };
}

/** Give `ref` to the element whose children are the slots. */
export function useSteady<T>(items: T[], keyOf: (item: T) => number, { view, room = Infinity }: Options = {}) {
  const [list, ref] = useState<HTMLElement | null>(null);
  const pointed = usePointed(list);
  const held = pointed >= 0;
  const shown = useRef({ view, slots: [] as Slot<T>[] });

  const fresh = items.map((item) => ({ key: keyOf(item), item, gone: false }));
  const slots = held && view === shown.current.view ? hold(shown.current.slots, fresh, pointed, room) : fresh;
  useLayoutEffect(() => {
    shown.current = { view, slots };
  });
  useLayoutEffect(() => (held && list ? pinSectionsAbove(list) : undefined), [held, list]);
  return { ref, slots };
}
