import { run } from "../api/client";
import { Confirm } from "../components/Dialog";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { traffic } from "../lib/navigation";
import { baseline } from "./Comparison";

/** For when the rows that the screen holds are gone. */
export function startAfresh() {
  traffic.set({ ...traffic.get(), selected: null, paused: false });
  baseline.set(undefined);
}

export function ClearLog({ onClose }: { onClose: () => void }) {
  return (
    <Confirm
      title={t("Clear the traffic log?", "清空流量日志？")}
      label={t("Clear", "清空")}
      onConfirm={() => attempt(run("traffic.clear", {}).then(startAfresh))}
      onClose={onClose}
    >
      <p>
        {t(
          "Everything but the pinned exchanges is deleted, the playground's history too. This cannot be undone.",
          "除已固定的交互外全部删除，包括调试台的历史。此操作无法撤销。",
        )}
      </p>
    </Confirm>
  );
}
