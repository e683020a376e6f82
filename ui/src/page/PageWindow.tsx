import { Globe, RotateCw } from "lucide-react";
import { useState } from "react";
import type { ShowingView, Theme } from "../api/bindings";
import { Button } from "../components/Button";
import { Select } from "../components/Form";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { t } from "../lib/i18n";
import { inert } from "../lib/inert";
import type { Size } from "./context";
import { NetworkQuestion, WishQuestion } from "./Questions";
import { type ForModel, Remarks } from "./Remarks";
import { Stage } from "./Stage";
import * as workbench from "./workbench";
import "./page.css";

export function PageWindow() {
  const theme = workbench.theme.useValue();
  const showing = workbench.showing.useValue();
  const status = workbench.status.useValue();
  const [size, setSize] = useState<Size>("chat");
  const [connected, setConnected] = useState<number>();
  const [forModel, setForModel] = useState<ForModel>();
  if (!theme || !showing) return null;
  document.documentElement.dataset.theme = theme;

  const [question, ...later] = status?.questions ?? [];
  const keepForModel = (kind: "message" | "context", params: unknown) =>
    setForModel((kept) => ({
      ...(kept?.showing === showing.id ? kept : { showing: showing.id }),
      [kind]: JSON.stringify(params, null, 2),
    }));
  return (
    <div className="page-window pane" aria-busy={status?.isReading}>
      <Controls
        showing={showing}
        theme={theme}
        size={size}
        isReading={status?.isReading}
        onSize={setSize}
      />
      <main className="pane">
        {showing.problem && (
          <div className="scroll padded">
            <ProblemNote problem={showing.problem} />
          </div>
        )}
        {showing.network === "undecided" && <NetworkQuestion key={showing.id} showing={showing} />}
        <Stage
          showing={showing}
          theme={theme}
          size={size}
          onSize={setSize}
          onConnected={() => setConnected(showing.id)}
          onForModel={keepForModel}
        />
        {showing.network !== "undecided" && (
          <Remarks
            key={`remarks-${showing.id}`}
            showing={showing}
            status={status}
            isConnected={connected === showing.id}
            forModel={forModel?.showing === showing.id ? forModel : undefined}
          />
        )}
        {question && (
          <WishQuestion key={`wish-${question.id}`} question={question} later={later.length} />
        )}
      </main>
    </div>
  );
}

function Controls({
  showing,
  theme,
  size,
  isReading,
  onSize,
}: {
  showing: ShowingView;
  theme: Theme;
  size: Size;
  isReading: boolean | undefined;
  onSize: (size: Size) => void;
}) {
  const name = inert(`${showing.server} · ${showing.uri}`);
  const askAgain = () =>
    workbench.tell({ kind: "setNetwork", showing: showing.id, network: "undecided" });
  return (
    <header className="toolbar">
      <h1 className="grow clip" title={name}>
        {inert(showing.server)} <code className="muted">{inert(showing.uri)}</code>
      </h1>
      {isReading && <Mark tone="busy">{t("Reading the page…", "正在读取页面…")}</Mark>}
      {showing.addresses.length > 0 && showing.url && (
        <Button icon={Globe} title={showing.addresses.join("\n")} onClick={askAgain}>
          {showing.network === "allowed" ? t("Online", "已联网") : t("Offline", "未联网")}
        </Button>
      )}
      <Select
        aria-label={t("Theme", "主题")}
        value={theme}
        options={[
          ["light", t("Light", "浅色")],
          ["dark", t("Dark", "深色")],
        ]}
        onChange={workbench.theme.set}
      />
      <Select
        aria-label={t("Size", "尺寸")}
        value={size}
        options={[
          ["chat", t("In a chat", "对话内")],
          ["phone", t("Phone", "手机")],
          ["full", t("Whole window", "整个窗口")],
        ]}
        onChange={onSize}
      />
      <Button
        icon={RotateCw}
        label={t("Reload the page", "重新加载页面")}
        onClick={() => workbench.tell({ kind: "reload" })}
      />
    </header>
  );
}
