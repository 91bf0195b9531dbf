import { useEffectEvent, useLayoutEffect } from "react";

/** When a row vanishes while it, or its menu or dialog (`engaged`), has the focus, the next row takes the focus. */
export function useFocusHeir(rowId: string, engaged: boolean): void {
  const bequeath = useEffectEvent((row: HTMLElement) => {
    if (!engaged && !row.contains(document.activeElement)) return;
    const rows = [...(row.closest("[role=log]")?.querySelectorAll("article") ?? [])];
    const heir = rows[rows.indexOf(row) + 1] ?? rows[rows.indexOf(row) - 1];
    setTimeout(() => document.activeElement === document.body && heir?.focus({ preventScroll: true }));
  });
  useLayoutEffect(() => {
    const row = document.getElementById(rowId);
    return () => void (row && bequeath(row));
  }, [rowId]);
}
