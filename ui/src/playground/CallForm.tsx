import { keepPreviousData } from "@tanstack/react-query";
import { BookmarkPlus, Play } from "lucide-react";
import { useState } from "react";
import type { SessionView } from "../api/bindings";
import { run, useCommand } from "../api/client";
import { Button, Switch } from "../components/Button";
import { TextArea } from "../components/Form";
import { JsonTree } from "../components/JsonTree";
import { Note } from "../components/Note";
import { Tabs } from "../components/Tabs";
import { attempt } from "../components/Toasts";
import { useDebounced } from "../lib/hooks";
import { t } from "../lib/i18n";
import { asObject, asText, isObject, readJson, writeJson } from "../lib/json";
import { toggled } from "../lib/lists";
import { SchemaForm } from "./form/SchemaForm";
import type { Item } from "./items";

interface Props {
  session: SessionView;
  item: Item;
  /** The arguments as JSON. The form and the JSON view both edit this one text. */
  text: string;
  onText: (text: string) => void;
  running: boolean;
  onRun: () => void;
  onCancel: () => void;
  onSave: () => void;
}

export function CallForm({ session, item, text, onText, running, onRun, onCancel, onSave }: Props) {
  const [view, setView] = useState<"form" | "json" | "definition">("form");
  const value = readJson(text);
  const isRaw = item.kind === "raw";
  const [untouched] = useState(text);
  const settled = useDebounced(text, 250);
  // A form is not told off before anything has been entered.
  const isJudged = settled !== untouched;
  const validation = useCommand(
    "validate",
    { schema: writeJson(item.schema, 0), value: settled },
    { placeholderData: keepPreviousData },
  );
  const subject =
    item.kind === "prompt"
      ? ({ kind: "prompt", name: item.name, arguments: text } as const)
      : ({ kind: "resource", uri: item.name } as const);
  const complete =
    item.kind === "tool"
      ? undefined
      : (argument: string, typed: string) =>
          run("complete", { session: session.id, subject, argument, value: typed });
  const hasFields =
    Object.keys(asObject(item.schema.properties)).length > 0 ||
    Object.keys(asObject(value)).length > 0;
  return (
    <form
      className="pane"
      aria-label={item.name || t("Raw message", "原始消息")}
      onSubmit={(event) => {
        event.preventDefault();
        if (!running) onRun();
      }}
      onKeyDown={(event) =>
        event.key === "Enter" &&
        (event.ctrlKey || event.metaKey) &&
        event.currentTarget.requestSubmit()
      }
    >
      <Tabs
        value={isRaw ? "json" : view}
        onChange={setView}
        options={
          isRaw
            ? [["json", "JSON"]]
            : [
                ["form", t("Form", "表单")],
                ["json", "JSON"],
                ["definition", t("Definition", "定义")],
              ]
        }
      />
      <div className="scroll padded stack">
        <Heading item={item} />
        {view === "form" && !isRaw && isObject(value) && (
          <SchemaForm
            root={item.schema}
            complete={complete}
            value={value}
            onChange={(changed) => onText(writeJson(changed))}
          />
        )}
        {view === "form" && !isRaw && isObject(value) && !hasFields && item.kind !== "resource" && (
          <p className="muted">{t("It takes no arguments.", "它不需要参数。")}</p>
        )}
        {(view === "json" || isRaw || (view === "form" && !isObject(value))) && (
          <TextArea className="mono" rows={14} aria-label="JSON" value={text} onChange={onText} />
        )}
        {view === "definition" && <JsonTree value={item.definition} />}
        {value === undefined && (
          <Note severity="warning">{t("This is not JSON.", "这不是 JSON。")}</Note>
        )}
        {isJudged && validation.data && validation.data.length > 0 && (
          <Note severity="warning">
            {validation.data.map(({ path, message }, index) => (
              <code key={index}>{path ? `${path}: ${message}` : message}</code>
            ))}
            <p>
              {t(
                "This does not fit the schema. You can send it all the same.",
                "这不符合 schema，但你仍然可以发送。",
              )}
            </p>
          </Note>
        )}
      </div>
      <div className="toolbar call-actions">
        <Button
          type="submit"
          look="primary"
          icon={Play}
          busy={running}
          disabled={session.ended !== null}
        >
          {t("Run", "运行")}
        </Button>
        {running && <Button onClick={onCancel}>{t("Cancel", "取消")}</Button>}
        <span className="grow" />
        {item.kind === "resource" && session.canSubscribe && (
          <Switch
            on={session.subscriptions.includes(item.name)}
            onChange={() =>
              attempt(
                run("subscribe", {
                  session: session.id,
                  uris: toggled(session.subscriptions, item.name),
                }),
              )
            }
          >
            {t("Subscribe", "订阅")}
          </Switch>
        )}
        <Button icon={BookmarkPlus} label={t("Save this call", "保存此调用")} onClick={onSave} />
      </div>
    </form>
  );
}

function Heading({ item }: { item: Item }) {
  const annotations = asObject(item.definition.annotations);
  const hints = {
    readOnlyHint: t("read-only", "只读"),
    destructiveHint: t("destructive", "有破坏性"),
    idempotentHint: t("idempotent", "幂等"),
    openWorldHint: t("reaches outside", "访问外部"),
  };
  if (item.kind === "raw")
    return (
      <p className="muted">
        {t("This is sent as it is, on one line.", "以下内容会合成一行，原样发送。")}
      </p>
    );
  return (
    <div className="stack tight">
      <div className="row wraps">
        <h2>{asText(item.definition.title) || asText(annotations.title) || item.name}</h2>
        {Object.entries(hints).map(
          ([hint, label]) =>
            annotations[hint] === true && (
              <span key={hint} className={hint === "destructiveHint" ? "tag bad" : "tag"}>
                {label}
              </span>
            ),
        )}
      </div>
      <p className="muted wrap">{item.description}</p>
    </div>
  );
}
