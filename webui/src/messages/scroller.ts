/** A position within this many pixels of the end counts as the end. */
const SLACK = 6;
/** The position is remembered by this many rows, in case the first of them is deleted. */
const ANCHORS = 3;

/**
 * Keeps a list scrolled to its end, or keeps the reader's position while the content above it changes. Safari has no
 * scroll anchoring of its own.
 */
export class Scroller {
  private following = true;
  private open = false;
  private lastTop = 0;
  private anchors: { id: string; offset: number }[] = [];
  private readonly resizes = new ResizeObserver(() => this.settle());

  constructor(
    private readonly viewport: HTMLElement,
    private readonly content: HTMLElement,
    private readonly onMove: (atEnd: boolean) => void,
  ) {
    this.resizes.observe(viewport);
    this.resizes.observe(content);
    viewport.onscroll = () => this.settle();
  }

  dispose(): void {
    this.resizes.disconnect();
    this.viewport.onscroll = null;
  }

  toEnd(): void {
    this.following = true;
    this.lastTop = this.viewport.scrollTop;
    this.settle();
  }

  toElement(element: Element): void {
    element.scrollIntoView({ block: "center" });
    this.following = false;
    this.anchors = [];
    this.lastTop = this.viewport.scrollTop;
    this.settle();
  }

  /** Call this after any change to the content. `open` says that more messages follow those that are loaded. */
  settle(open = this.open): void {
    this.open = open;
    const { viewport } = this;
    const gap = () => viewport.scrollHeight - viewport.clientHeight - viewport.scrollTop;
    if (open || (viewport.scrollTop < this.lastTop && gap() > SLACK)) this.following = false;
    if (this.following) {
      viewport.scrollTop = viewport.scrollHeight;
    } else {
      this.restoreAnchor();
      this.following = !open && gap() <= SLACK;
    }
    this.lastTop = viewport.scrollTop;
    this.anchors = this.following ? [] : this.findAnchors();
    this.onMove(gap() <= SLACK);
  }

  private restoreAnchor(): void {
    for (const { id, offset } of this.anchors) {
      const element = document.getElementById(id);
      if (!element) continue;
      const shift = this.offsetOf(element) - offset;
      // Any write to scrollTop would cut short a smooth scroll, so a tiny shift is ignored.
      if (Math.abs(shift) >= 0.5) this.viewport.scrollTop += shift;
      return;
    }
  }

  private findAnchors() {
    const edge = this.viewport.getBoundingClientRect().top;
    const inView = (element: Element) => element.getBoundingClientRect().bottom > edge;
    const chunks = [...this.content.querySelectorAll(":scope > .block")];
    const first = chunks.findIndex(inView);
    const rows = chunks.slice(first, first + 2).flatMap((chunk) => [...chunk.querySelectorAll("article")]);
    const start = rows.findIndex(inView);
    return rows.slice(start, start + ANCHORS).map((row) => ({ id: row.id, offset: this.offsetOf(row) }));
  }

  private offsetOf(element: Element): number {
    return element.getBoundingClientRect().top - this.content.getBoundingClientRect().top;
  }
}
