/**
 * A browser drops the focus when its element is moved or removed. This puts it back: on that element, on the link that
 * took its place in another list, or on the nearest thing around it that can take the focus.
 */
export function keepFocus(): void {
  let trail: HTMLElement[] = [];
  addEventListener("focusin", (event) => {
    trail = event.composedPath().filter((node) => node instanceof HTMLElement);
  });
  addEventListener("pointerdown", () => {
    trail = [];
  });
  const restore = () => {
    const [last, ...around] = trail;
    if (!last) return;
    const sameLinks = last instanceof HTMLAnchorElement ? linksTo(last.hash) : [];
    for (const element of [last, ...sameLinks, ...around])
      if (document.activeElement === document.body) element.focus({ preventScroll: true });
  };
  new MutationObserver(restore).observe(document.body, { childList: true, subtree: true });
}

/** Lists the main page's links to an epic. */
export const linksTo = (hash: string): HTMLAnchorElement[] =>
  Array.from(document.querySelectorAll<HTMLAnchorElement>("main a")).filter((link) => link.hash === hash);
