import { useEffect, useEffectEvent } from "react";
import { screen } from "../lib/navigation";
import { SCREENS } from "./screens";

/** The keys that work on every screen, unless a dialog is open. */
export function useShortcuts(openPalette: () => void) {
  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    const hasModifier = event.ctrlKey || event.metaKey;
    if (!hasModifier || document.querySelector("dialog[open]")) return;
    const numbered = SCREENS[Number(event.key) - 1];
    if (numbered) {
      screen.set(numbered.id);
    } else if (event.key === "k") {
      openPalette();
    } else if (event.key === "f") {
      focusFilter();
    } else {
      return;
    }
    event.preventDefault();
  });
  useEffect(() => {
    document.addEventListener("keydown", onKeyDown);
    return () => document.removeEventListener("keydown", onKeyDown);
  }, []);
}

function focusFilter() {
  // Screens that were visited stay in the page, hidden.
  const filters = [...document.querySelectorAll<HTMLElement>("main [data-search]")];
  const visible = filters.find((filter) => filter.offsetParent !== null);
  visible?.focus();
}
