import { open, save } from "@tauri-apps/plugin-dialog";
import type { ExportFormat } from "../api/bindings";
import { run } from "../api/client";
import { attempt, toast } from "../components/Toasts";
import { say, t } from "../lib/i18n";
import { openTraffic } from "../lib/navigation";

export async function exportLog(filter: string, format: ExportFormat) {
  const path = await save({ defaultPath: `traffic.${format}` });
  if (!path) return;
  toast({ lines: [t("Exporting…", "正在导出…")] });
  const { summary, omissions } = await run("traffic.export", { filter, format, path });
  const lines = [summary, ...omissions].map((line) => say(line));
  if (filter.trim() === "") {
    toast({ lines });
  } else {
    toast({
      lines,
      action: {
        label: t("Export everything…", "全部导出…"),
        run: () => attempt(exportLog("", format)),
      },
    });
  }
}

export async function importLog() {
  const path = await open();
  if (!path) return;
  toast({ lines: [t("Importing…", "正在导入…")] });
  const { summary, omissions } = await run("traffic.import", { path });
  openTraffic("via:import* ");
  toast({ lines: [summary, ...omissions].map((line) => say(line)) });
}
