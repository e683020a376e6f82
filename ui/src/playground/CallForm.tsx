import { BookmarkPlus, Play } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { Operation, SessionView } from "../api/bindings";
import { run } from "../api/client";
import { Button, Switch } from "../components/Button";
import { TextArea } from "../components/Form";
import { JsonTree } from "../components/JsonTree";
import { Note } from "../components/Note";
import { Tabs } from "../components/Tabs";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { asObject, asText, isObject, type JsonObject, readJson, writeJson } from "../lib/json";
import { toggled } from "../lib/lists";
import type { Complete } from "./form/fields";
import { SchemaForm } from "./form/SchemaForm";
import type { Item } from "./items";
import { Violations } from "./Violations";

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

type View = "form" | "json" | "definition";

export function CallForm({ session, item, text, onText, running, onRun, onCancel, onSave }: Props) {
  const isRaw = item.kind === "raw";
  const [view, setView] = useState<View>(isRaw ? "json" : "form");
  const views: [View, string][] = [
    ["form", t("Form", "表单")],
    ["json", "JSON"],
    ["definition", t("Definition", "定义")],
  ];
  const value = readJson(text);
  // Only an object has a form. Anything else is edited as text in its place.
  const showsForm = view === "form" && isObject(value);
  const showsText = view !== "definition" && !showsForm;
  const submitOnShortcut = (event: KeyboardEvent<HTMLFormElement>) => {
    const hasModifier = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && hasModifier) event.currentTarget.requestSubmit();
  };
  return (
    <form
      className="pane"
      aria-label={item.name || t("Raw message", "原始消息")}
      onSubmit={(event) => {
        event.preventDefault();
        if (!running && session.ended === null) onRun();
      }}
      onKeyDown={submitOnShortcut}
    >
      <Tabs value={view} onChange={setView} options={isRaw ? [["json", "JSON"]] : views} />
      <div className="scroll padded stack">
        <Heading item={item} />
        {showsForm && (
          <SchemaForm
            root={item.schema}
            complete={completerOf(session, item, text)}
            value={value}
            onChange={(changed) => onText(writeJson(changed))}
          />
        )}
        {showsForm && takesNoArguments(item, value) && (
          <p className="muted">{t("It takes no arguments.", "它不需要参数。")}</p>
        )}
        {showsText && (
          <TextArea className="mono" rows={14} aria-label="JSON" value={text} onChange={onText} />
        )}
        {view === "definition" && <JsonTree value={item.definition} />}
        {value === undefined && (
          <Note severity="warning">{t("This is not JSON.", "这不是 JSON。")}</Note>
        )}
        <Violations schema={item.schema} text={text} />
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
                run("playground.subscribe", {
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

/** The protocol completes the arguments of prompts and templates, but not those of tools. */
function completerOf(
  session: SessionView,
  { kind, name }: Item,
  text: string,
): Complete | undefined {
  if (kind === "tool") return undefined;
  const subject: Operation =
    kind === "prompt" ? { kind, name, arguments: text } : { kind: "resource", uri: name };
  return (argument, value) =>
    run("playground.complete", { session: session.id, subject, argument, value });
}

function takesNoArguments({ kind, schema }: Item, value: JsonObject) {
  const names = [...Object.keys(asObject(schema.properties)), ...Object.keys(value)];
  return kind !== "resource" && names.length === 0;
}

function pageTags({ kind, definition }: Item) {
  const meta = asObject(definition._meta);
  const { resourceUri, visibility } = asObject(meta.ui);
  const tags: string[] = [];
  if (kind !== "tool") return tags;
  if (asText(resourceUri) || asText(meta["ui/resourceUri"])) tags.push(t("has a page", "带页面"));
  if (Array.isArray(visibility) && !visibility.includes("model"))
    tags.push(t("hidden from models", "对模型隐藏"));
  return tags;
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
        {Object.entries(hints)
          .filter(([hint]) => annotations[hint] === true)
          .map(([hint, label]) => (
            <span key={hint} className={hint === "destructiveHint" ? "tag bad" : "tag"}>
              {label}
            </span>
          ))}
        {pageTags(item).map((tag) => (
          <span key={tag} className="tag">
            {tag}
          </span>
        ))}
      </div>
      <p className="muted wrap">{item.description}</p>
    </div>
  );
}
