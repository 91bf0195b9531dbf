/**
 * Focuses the composer, and returns whether it has the focus. Touch screens are skipped, because their keyboard would
 * cover what was just opened.
 */
export function focusComposer(scope: ParentNode | null = document.querySelector("main")): boolean {
  const box = scope?.querySelector<HTMLElement>(".composer textarea");
  if (!matchMedia("(pointer: coarse)").matches) box?.focus({ preventScroll: true });
  return document.activeElement === box;
}

/** Call this as a row's menu or dialog closes. The row's buttons may vanish now, and take the focus with them. */
export function rescueFocus(row: HTMLElement | null): void {
  setTimeout(() => document.activeElement === document.body && row?.focus({ preventScroll: true }));
}

/** A ref for controls that can vanish while they have the focus. What `heir` selects around them takes it then. */
export const handingFocusTo = (heir: string) => (controls: HTMLElement | null) => () => {
  if (controls?.contains(document.activeElement)) rescueFocus(controls.closest(heir));
};
