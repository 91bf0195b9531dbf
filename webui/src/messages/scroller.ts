/** Within this many pixels of the end counts as at the end. */
const SLACK = 6;
/** Several, in case the first is deleted. */
const ANCHORS = 3;

/** Keeps a log at its end, or keeps the reader's place while what is above it changes. Safari anchors nothing itself. */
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

  /** To be called after any change to the content. `open` says that more content lies past its end. */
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
      // Setting it at all would cut short a smooth scroll.
      if (Math.abs(shift) >= 0.5) this.viewport.scrollTop += shift;
      return;
    }
  }

  private findAnchors() {
    const edge = this.viewport.getBoundingClientRect().top;
    const inView = (element: Element) => element.getBoundingClientRect().bottom > edge;
    const blocks = [...this.content.querySelectorAll(":scope > .block")];
    const first = blocks.findIndex(inView);
    const rows = blocks.slice(first, first + 2).flatMap((block) => [...block.querySelectorAll("article")]);
    const start = rows.findIndex(inView);
    return rows.slice(start, start + ANCHORS).map((row) => ({ id: row.id, offset: this.offsetOf(row) }));
  }

  private offsetOf(element: Element): number {
    return element.getBoundingClientRect().top - this.content.getBoundingClientRect().top;
  }
}
