import { useState } from "react";
import { useCombobox } from "../components/combobox";
import { Dialog } from "../components/Dialog";
import { t } from "../lib/i18n";
import { type PaletteCommand, usePaletteCommands } from "./commands";

const SHOWN = 10;

export function Palette({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const words = query.toLowerCase().split(" ");
  const matching = usePaletteCommands()
    .filter(({ label }) => words.every((word) => label.toLowerCase().includes(word)))
    .slice(0, SHOWN);
  const runCommand = (command: PaletteCommand | undefined) => {
    onClose();
    command?.run();
  };
  const combobox = useCombobox({
    list: "inline",
    items: matching,
    text: query,
    onText: setQuery,
    onPick: runCommand,
  });
  return (
    <Dialog
      title={t("Commands", "命令")}
      onClose={onClose}
      submit={{
        label: t("Run", "执行"),
        run: () => runCommand(combobox.highlighted),
        disabled: combobox.highlighted === undefined,
      }}
    >
      <input
        {...combobox.inputProps(t("Find a command", "查找命令"))}
        placeholder={t("A screen, a server or a profile", "页面、服务器或配置")}
      />
      <div className="palette">
        <div {...combobox.listProps(t("Commands", "命令"))}>
          {matching.map((command, index) => (
            <div
              key={command.label}
              {...combobox.optionProps(command, index)}
              className="item clip"
            >
              {command.label}
            </div>
          ))}
        </div>
        <p className="muted" role="status">
          {matching.length === 0 && t("No command matches.", "没有匹配的命令。")}
        </p>
      </div>
    </Dialog>
  );
}
