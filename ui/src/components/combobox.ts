import {
  type UseComboboxState,
  type UseComboboxStateChangeOptions,
  useCombobox as useDownshift,
} from "downshift";
import type { ChangeEvent, KeyboardEvent } from "react";
import { isComposing } from "../lib/keyboard";
import { VERBATIM } from "./Form";

interface Options<Item> {
  /** A popup opens on demand, with nothing highlighted. An inline list always shows, and highlights its best match. */
  list: "popup" | "inline";
  items: Item[];
  text: string;
  onText: (text: string) => void;
  onPick: (item: Item) => void;
  onOpenChange?: (isOpen: boolean) => void;
}

const CHANGES = useDownshift.stateChangeTypes;

/**
 * A text field with a list to pick from. Downshift gives the roles, the arrow keys and scrolling.
 *
 * Typing and picking are reported from the events themselves. Downshift reports them from an
 * effect, which is too late for an input method, and which runs again when a screen is shown again.
 */
export function useCombobox<Item>({
  list,
  items,
  text,
  onText,
  onPick,
  onOpenChange,
}: Options<Item>) {
  const isInline = list === "inline";
  const downshift = useDownshift<Item>({
    items,
    inputValue: text,
    defaultIsOpen: isInline,
    defaultHighlightedIndex: isInline ? 0 : -1,
    stateReducer: isInline ? inlineChanges : popupChanges,
    onIsOpenChange: ({ isOpen }) => onOpenChange?.(isOpen),
  });
  const isExpanded = downshift.isOpen && items.length > 0;
  const highlighted = isExpanded ? items[downshift.highlightedIndex] : undefined;

  const onKeyDown = (event: KeyboardEvent) => {
    const movesCaret = event.key === "Home" || event.key === "End";
    // Escape closes a popup. Otherwise it is for the dialog around the field.
    const isForDialog = event.key === "Escape" && (isInline || !downshift.isOpen);
    if (isComposing(event.nativeEvent) || movesCaret || isForDialog) {
      Object.assign(event, { preventDownshiftDefault: true });
    } else if (event.key === "Enter" && highlighted !== undefined) {
      onPick(highlighted);
    }
  };
  const onChange = (event: ChangeEvent<HTMLInputElement>) => onText(event.target.value);

  return {
    highlighted,
    inputProps: (label: string) => ({
      ...VERBATIM,
      ...downshift.getInputProps({
        "aria-label": label,
        "aria-expanded": isExpanded,
        onChange,
        onKeyDown,
      }),
    }),
    listProps: (label: string) =>
      downshift.getMenuProps({ "aria-label": label, hidden: !isExpanded }),
    optionProps: (item: Item, index: number) =>
      downshift.getItemProps({ item, index, onClick: () => onPick(item) }),
  };
}

// Neither kind keeps a selected item: a pick is an action, and the text is the caller's.

function popupChanges<Item>(
  state: UseComboboxState<Item>,
  { type, changes }: UseComboboxStateChangeOptions<Item>,
): Partial<UseComboboxState<Item>> {
  const next = { ...changes, selectedItem: null };
  switch (type) {
    // It stays open after a pick, to offer what may follow.
    case CHANGES.InputKeyDownEnter:
      return { ...next, isOpen: state.highlightedIndex >= 0, highlightedIndex: -1 };
    case CHANGES.ItemClick:
    case CHANGES.InputClick:
      return { ...next, isOpen: true, highlightedIndex: -1 };
    // The list opens under the pointer, which must not decide what Enter does.
    case CHANGES.ItemMouseMove:
    case CHANGES.MenuMouseLeave:
      return { ...next, highlightedIndex: state.highlightedIndex };
    default:
      return next;
  }
}

function inlineChanges<Item>(
  state: UseComboboxState<Item>,
  { type, changes }: UseComboboxStateChangeOptions<Item>,
): Partial<UseComboboxState<Item>> {
  const next = { ...changes, selectedItem: null, isOpen: true };
  switch (type) {
    // The highlight stays while the user goes to a button that acts on it.
    case CHANGES.InputBlur:
    case CHANGES.InputClick:
    case CHANGES.MenuMouseLeave:
      return { ...next, highlightedIndex: state.highlightedIndex };
    default:
      return next;
  }
}
