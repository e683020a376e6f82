import type { Settings, SourceRow } from "../api/bindings";
import { run, useCommand, useOverview } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Field, Select } from "../components/Form";
import { Facts, Toolbar } from "../components/Layout";
import { ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { MODIFIER } from "../lib/keyboard";
import { editFile } from "../servers/Editors";
import { ClientFiles } from "../servers/SourceList";
import { isUsers } from "../servers/sources";
import { CommandLine } from "./CommandLine";
import { LogSettings } from "./LogSettings";
import { AddedFiles, AddPlace } from "./Places";
import { Projects } from "./Projects";
import "./settings.css";

export default function SettingsScreen() {
  const { data: settings, error } = useCommand("preferences.settings", {}, { topics: ["files"] });
  const { data: overview } = useOverview();
  const { data: dataDir } = useCommand("preferences.data_dir", {});
  return (
    <>
      <Toolbar title={t("Settings", "设置")} />
      <div className="scroll">
        <div className="stack padded narrow">
          <ProblemNote problem={error} />
          {settings && <Appearance settings={settings} />}
          {settings && overview && (
            <>
              <section className="card stack">
                <h2>{t("Where mcplumb looks", "mcplumb 查找的位置")}</h2>
                <ClientFiles overview={overview} action={editLink} />
                <AddedFiles overview={overview} files={settings.places.files} />
              </section>
              <section className="card stack">
                <Projects overview={overview} action={editLink} />
                <AddPlace client={null} />
              </section>
            </>
          )}
          <LogSettings />
          <CommandLine />
          <section className="card stack">
            <h2>{t("Data", "数据")}</h2>
            <p>
              {t(
                "mcplumb keeps all its data here, and sends none anywhere: ",
                "mcplumb 的所有数据都保存在这里，不会发送到任何地方：",
              )}
              <code className="wrap">{dataDir}</code>
            </p>
            <div className="row wraps">
              <Button onClick={() => void propose({ kind: "record", id: null, on: false })}>
                {t("Stop all recording", "停止所有记录")}
              </Button>
              <span className="muted">
                {t(
                  "Do this before you delete that folder: recorded servers start through it.",
                  "删除该文件夹之前请先执行此操作：被记录的服务器要通过它启动。",
                )}
              </span>
            </div>
          </section>
          <section className="card stack">
            <h2>{t("Keyboard", "键盘")}</h2>
            <Facts
              facts={[
                [`${MODIFIER}K`, t("Commands", "命令")],
                [`${MODIFIER}1…7`, t("Go to a screen", "切换页面")],
                [`${MODIFIER}F`, t("Filter", "筛选")],
                [`${MODIFIER}Enter`, t("Run, in the playground", "在调试台中运行")],
                ["← → ↑ ↓", t("Move in the grid of servers", "在服务器表格中移动")],
                ["↑ ↓ P Esc", t("Move, pin and close, in Traffic", "在流量页中移动、固定和关闭")],
              ]}
            />
          </section>
        </div>
      </div>
    </>
  );
}

function editLink(source: SourceRow) {
  if (!isUsers(source)) return <span className="muted">{t("read-only", "只读")}</span>;
  return (
    <button type="button" className="link" onClick={() => void editFile(source.id)}>
      {t("Edit", "编辑")}
    </button>
  );
}

/** Another language draws the whole window anew, and the focus has to find its way back. */
let hasChosenLanguage = false;

function refocus(select: HTMLSelectElement | null) {
  if (!select || !hasChosenLanguage) return;
  hasChosenLanguage = false;
  select.focus();
}

function Appearance({ settings: { language, theme } }: { settings: Settings }) {
  const system: ["", string] = ["", t("As the system", "跟随系统")];
  return (
    <section className="card row">
      <Field label={t("Language", "语言")}>
        <Select
          ref={refocus}
          value={language ?? ""}
          options={[system, ["en", "English"], ["zh", "简体中文"]]}
          onChange={(chosen) => {
            hasChosenLanguage = true;
            attempt(run("preferences.set_appearance", { language: chosen || null, theme }));
          }}
        />
      </Field>
      <Field label={t("Theme", "主题")}>
        <Select
          value={theme ?? ""}
          options={[system, ["light", t("Light", "浅色")], ["dark", t("Dark", "深色")]]}
          onChange={(chosen) =>
            attempt(run("preferences.set_appearance", { language, theme: chosen || null }))
          }
        />
      </Field>
    </section>
  );
}
