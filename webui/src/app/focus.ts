/** Returns whether there was a composer to take the focus. On a phone its keyboard would cover what was just opened. */
export function focusComposer(scope: ParentNode | null = document.querySelector("main")): boolean {
  const box = scope?.querySelector<HTMLElement>(".composer textarea");
  if (!matchMedia("(pointer: coarse)").matches) box?.focus({ preventScroll: true });
  return document.activeElement === box;
}
