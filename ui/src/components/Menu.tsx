import * as DropdownMenu from "@radix-ui/react-dropdown-menu";
import type { LucideIcon } from "lucide-react";
import { createContext, type ReactNode, use, useRef } from "react";
import { Button } from "./Button";

const FocusButton = createContext(() => {});

interface Props {
  icon: LucideIcon;
  label: string;
  /** `MenuItem`s. */
  children: ReactNode;
}

/**
 * Not modal, since Radix would lock scrolling with a style element that the CSP refuses.
 * Not in a portal, since all that is outside an open dialog is inert.
 */
export function Menu({ icon, label, children }: Props) {
  const button = useRef<HTMLButtonElement>(null);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button ref={button} icon={icon} label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Content
        className="popup menu"
        align="end"
        sideOffset={4}
        collisionPadding={8}
        loop
      >
        <FocusButton value={() => button.current?.focus()}>{children}</FocusButton>
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

export function MenuItem({ onSelect, children }: { onSelect: () => void; children: string }) {
  const focusButton = use(FocusButton);
  const select = () => {
    // A dialog returns the focus to where it was on opening, and this item will be gone by then.
    focusButton();
    onSelect();
  };
  return (
    <DropdownMenu.Item className="item" onSelect={select}>
      {children}
    </DropdownMenu.Item>
  );
}
