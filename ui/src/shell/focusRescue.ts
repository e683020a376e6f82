const STOPS = "button:enabled, input:enabled, [tabindex='0']";

/**
 * When what has the focus goes away, the focus moves to the nearest thing that is still there.
 * Returns the function that ends this.
 */
export function rescueFocus() {
  let ancestors: Element[] = [];
  const remember = ({ target }: FocusEvent) => {
    // A dialog gives the focus back to what opened it, which may be gone by then.
    if (!(target instanceof Element) || target.closest("dialog, [role=menu]")) return;
    ancestors = [];
    for (let at: Element | null = target; at; at = at.parentElement) ancestors.push(at);
  };
  const rescue = () => {
    if (document.activeElement !== document.body || ancestors[0]?.isConnected !== false) return;
    for (const ancestor of ancestors.filter(({ isConnected }) => isConnected)) {
      const stops = [...ancestor.querySelectorAll<HTMLElement>(STOPS)].filter(
        (stop) => stop.tabIndex >= 0 && stop.offsetParent !== null,
      );
      const stop = stops.find((it) => it.closest(".server-pane")) ?? stops[0];
      if (stop) return stop.focus({ preventScroll: true });
    }
  };
  const observer = new MutationObserver(rescue);
  observer.observe(document.body, { childList: true, subtree: true });
  document.addEventListener("focusin", remember);
  return () => {
    observer.disconnect();
    document.removeEventListener("focusin", remember);
  };
}
