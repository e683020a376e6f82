import { useState } from "react";
import { useCombobox } from "../components/combobox";
import { Dialog } from "../components/Dialog";
import { t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { type PaletteCommand, usePaletteCommands } from "./commands";
import { ranked } from "./ranking";

const SHOWN = 10;

export function Palette({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const all = ranked(usePaletteCommands(), query);
  const matching = all.slice(0, SHOWN);
  const left = all.length - matching.length;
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
        placeholder={t("A screen, a server, a project or a profile", "页面、服务器、项目或配置")}
      />
      <div className="palette">
        <div {...combobox.listProps(t("Commands", "命令"))}>
          {matching.map((command, index) => (
            <div key={index} {...combobox.optionProps(command, index)} className="item row">
              <span className="clip">{inert(command.label)}</span>
              <span className="muted clip">{inert(command.place)}</span>
            </div>
          ))}
        </div>
        <p className="muted" role="status">
          {matching.length === 0 && t("No command matches.", "没有匹配的命令。")}
          {left > 0 &&
            t(`${left} more: type to narrow them down.`, `还有 ${left} 个：输入文字可缩小范围。`)}
        </p>
      </div>
    </Dialog>
  );
}
