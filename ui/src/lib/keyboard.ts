/** How a shortcut's modifier key is written on this system. */
export const MODIFIER = navigator.userAgent.includes("Mac") ? "⌘" : "Ctrl+";

const KEY_CODE_OF_INPUT_METHOD = 229;

/**
 * Whether the key belongs to an input method, such as the Enter that confirms Chinese characters.
 * WebKit ends the composition before it reports that Enter, so only the key code tells there.
 */
export function isComposing(event: Pick<KeyboardEvent, "isComposing" | "keyCode">) {
  return event.isComposing || event.keyCode === KEY_CODE_OF_INPUT_METHOD;
}
