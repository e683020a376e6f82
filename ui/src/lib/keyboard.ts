/** How a shortcut's modifier key is written on this system. */
export const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";
