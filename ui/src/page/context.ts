// What a page is told of its surroundings.
import type { McpUiHostContext, McpUiStyles } from "@modelcontextprotocol/ext-apps/app-bridge";
import { type Theme, VERSION } from "../api/bindings";

export type Size = "chat" | "phone" | "full";

/** The most that a page gets in each size, in pixels. */
export const WIDTHS: Record<Size, number> = { chat: 720, phone: 375, full: Infinity };
export const MAX_HEIGHT = 4000;

/** The protocol's names for our own variables. */
const VARIABLES: Partial<McpUiStyles> = {
  "--color-background-primary": "--surface",
  "--color-background-secondary": "--panel",
  "--color-background-tertiary": "--hover",
  "--color-background-inverse": "--text",
  "--color-background-info": "--selected",
  "--color-background-success": "--good-tint",
  "--color-background-warning": "--warn-tint",
  "--color-background-danger": "--bad-tint",
  "--color-text-primary": "--text",
  "--color-text-secondary": "--muted",
  "--color-text-tertiary": "--muted",
  "--color-text-inverse": "--surface",
  "--color-text-info": "--accent",
  "--color-text-success": "--good",
  "--color-text-warning": "--warn",
  "--color-text-danger": "--bad",
  "--color-border-primary": "--edge",
  "--color-border-secondary": "--line",
  "--color-ring-primary": "--accent",
  "--font-sans": "--font",
  "--font-mono": "--mono",
};

/** The document must have the theme already. `room` is what the window has for the page. */
export function hostContext(
  tool: string,
  theme: Theme,
  size: Size,
  room: { width: number; height: number },
): McpUiHostContext {
  const own = getComputedStyle(document.documentElement);
  const variables = Object.entries(VARIABLES).map(([name, ours = ""]) => [
    name,
    own.getPropertyValue(ours),
  ]);
  const width = Math.min(room.width, WIDTHS[size]);
  return {
    toolInfo: { tool: JSON.parse(tool) },
    theme,
    styles: { variables: Object.fromEntries(variables) },
    displayMode: size === "full" ? "fullscreen" : "inline",
    availableDisplayModes: ["inline", "fullscreen"],
    containerDimensions: size === "full" ? room : { width, maxHeight: MAX_HEIGHT },
    locale: document.documentElement.lang,
    timeZone: Intl.DateTimeFormat().resolvedOptions().timeZone,
    userAgent: `mcplumb/${VERSION}`,
    platform: size === "phone" ? "mobile" : "desktop",
  };
}
