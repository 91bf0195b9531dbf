/** Lets a click through only if it lands on what the person could see when they aimed. */

const CONTROL = "button, a, label, [role^=menuitem], [role=option]";
/** A control that people press several times in a row, as they would a key. */
const REPEATABLE = "[data-repeatable]";
/** Nobody can see a control and decide to press it in less time than this. */
const REACTION_MS = 300;
/** Browsers move a tap to a control that is within about this many pixels. */
const FINGER_REACH = 24;

const controlOf = ({ target }: Event) => (target instanceof Element ? target.closest(CONTROL) : null);

function isWithinReach(control: Element, { clientX: x, clientY: y }: PointerEvent): boolean {
  const { left, right, top, bottom } = control.getBoundingClientRect();
  return Math.max(left - x, x - right, top - y, y - bottom) <= FINGER_REACH;
}

function swallow(event: Event): void {
  event.preventDefault();
  event.stopPropagation();
}

export function guardClicks(): void {
  const on = <Type extends keyof WindowEventMap>(type: Type, handler: (event: WindowEventMap[Type]) => void) =>
    addEventListener(type, handler, { capture: true });

  // A control can arrive under a resting mouse: the browser then reports `pointerover` with no `pointermove`.
  let hovered: Element | null = null;
  let arrivedAt = Number.NEGATIVE_INFINITY;
  on("pointerover", (event) => {
    if (controlOf(event) !== hovered) arrivedAt = Date.now();
    hovered = controlOf(event);
  });
  on("pointermove", () => {
    arrivedAt = Number.NEGATIVE_INFINITY;
  });

  // A tap goes to whatever is there when the finger lifts, such as a button that the touch itself revealed.
  let wasAimedAt = (_control: Element) => true;
  let lastPress: PointerEvent | undefined;
  let secondTap = false;
  on("pointerdown", (event) => {
    const touch = event.pointerType === "touch";
    // Safari doesn't count taps in a click's `detail`.
    secondTap = touch && lastPress !== undefined && isRepeatOf(lastPress, event);
    lastPress = event;
    if (event.pointerType === "mouse") {
      const seen = Math.abs(Date.now() - arrivedAt) >= REACTION_MS;
      wasAimedAt = () => seen;
    } else {
      const near = [...document.querySelectorAll(CONTROL)].filter((control) => isWithinReach(control, event));
      wasAimedAt = (control) => near.includes(control);
    }
  });

  on("click", (event) => {
    // A click from the keyboard or from a screen reader has no count, and no aim.
    if (event.detail === 0) return;
    const control = controlOf(event);
    const doubled = (event.detail > 1 || secondTap) && !control?.matches(REPEATABLE);
    if (doubled || (control && !wasAimedAt(control))) swallow(event);
  });

  // Nor does a double click take the focus back from whatever its first half opened.
  on("mousedown", (event) => event.detail > 1 && controlOf(event) && event.preventDefault());
  // Enter repeats while it is held, and would press each control, or send each draft, that the focus moves to.
  on("keydown", (event) => {
    const breaksLine = event.shiftKey && event.target instanceof HTMLTextAreaElement;
    if (event.repeat && event.key === "Enter" && !breaksLine) swallow(event);
  });
}

const isRepeatOf = (first: PointerEvent, second: PointerEvent) =>
  second.timeStamp - first.timeStamp < REACTION_MS &&
  Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY) < FINGER_REACH / 2;
