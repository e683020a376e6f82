import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import type { ImportQuestion, Overview } from "../api/bindings";
import { useCommand } from "../api/client";
import { propose } from "../changes/Proposal";
import { Dialog } from "../components/Dialog";
import { Field, Input, TextArea } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { useDebounced } from "../lib/hooks";
import { t } from "../lib/i18n";
import { Destinations } from "../servers/Targets";
import { FoundServerCard } from "./FoundServerCard";
import { QuestionField } from "./QuestionField";
import "./imports.css";

interface Props {
  overview: Overview;
  /** The one that is offered first. */
  project: string | null;
  onClose: () => void;
}

/** With the server's name, so that a key never goes to another server that is pasted later. */
const keyOf = ({ server, id }: ImportQuestion) => `${server}\n${id}`;

export function ImportDialog({ overview, project, onClose }: Props) {
  const [text, setText] = useState("");
  const [sources, setSources] = useState<string[]>([]);
  const [name, setName] = useState("");
  /** By the server's name. */
  const [wayOf, setWayOf] = useState<Record<string, string>>({});
  const [typed, setTyped] = useState<Record<string, string>>({});

  const settledText = useDebounced(text, 200);
  const toRead = { sources, text: settledText, name: null, ways: Object.values(wayOf) };
  const hasText = text.trim() !== "" && settledText.trim() !== "";
  const read = useCommand(
    "imports.read",
    { request: toRead },
    { enabled: hasText, placeholderData: keepPreviousData, gcTime: 0 },
  );
  const { servers = [], questions = [] } = (hasText && read.data) || {};
  // Only what is showing may be tried or written.
  const isCurrent = servers.length > 0 && text === settledText && !read.isPlaceholderData;

  const answers: Record<string, string> = {};
  for (const question of questions) {
    const answer = typed[keyOf(question)];
    if (answer) answers[question.id] = answer;
  }
  const request = { ...toRead, answers };
  const review = async () => {
    const newName = (servers.length === 1 && name.trim()) || null;
    if (await propose({ kind: "import", ...request, name: newName })) onClose();
  };
  const paste = (pasted: string) => {
    setText(pasted);
    setWayOf({});
  };
  const hint = servers.length > 0 && sources.length === 0;
  return (
    <Dialog
      wide
      title={t("Import servers", "导入服务器")}
      onClose={onClose}
      hasUnsaved={text.trim() !== ""}
      extra={hint && <span className="muted">{t("Choose a client.", "请选择客户端。")}</span>}
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: sources.length === 0 || !isCurrent,
      }}
    >
      <div className="import">
        <div className="stack">
          <Field label={t("Paste from a README", "粘贴 README 中的内容")}>
            <TextArea className="mono" rows={6} value={text} onChange={paste} />
          </Field>
          <Destinations
            overview={overview}
            project={project}
            chosen={sources}
            onChange={setSources}
          />
        </div>
        <section className="stack" aria-label={t("What was understood", "识别结果")}>
          {!hasText && <WhatCanBePasted />}
          {hasText && <ProblemNote problem={read.error} />}
          {servers.map((server) => (
            <FoundServerCard
              key={server.name}
              server={server}
              request={isCurrent ? request : null}
              way={wayOf[server.name] ?? server.chosen}
              onWay={(way) => setWayOf({ ...wayOf, [server.name]: way })}
            >
              {questions
                .filter((question) => question.server === server.name)
                .map((question) => (
                  <QuestionField
                    key={question.id}
                    question={question}
                    value={typed[keyOf(question)] ?? ""}
                    onChange={(value) => setTyped({ ...typed, [keyOf(question)]: value })}
                  />
                ))}
            </FoundServerCard>
          ))}
          {servers.length === 1 && (
            <Field label={t("Name", "名称")}>
              <Input placeholder={servers[0]?.name} value={name} onChange={setName} />
            </Field>
          )}
        </section>
      </div>
    </Dialog>
  );
}

function WhatCanBePasted() {
  return (
    <div className="stack tight muted pastable">
      <p>
        {t(
          "What mcplumb understands shows here, before anything is started or written. You can paste:",
          "在启动或写入任何内容之前，这里会先显示 mcplumb 的识别结果。可以粘贴：",
        )}
      </p>
      <ul>
        <li>{t("any client's JSON or TOML", "任意客户端的 JSON 或 TOML")}</li>
        <li>{t("an “mcp add” or “--add-mcp” line", "一行“mcp add”或“--add-mcp”命令")}</li>
        <li>{t("an install link, or its badge", "安装链接或其徽章")}</li>
        <li>{t("the registry's server.json", "注册表的 server.json")}</li>
        <li>{t("a command or a URL", "一条命令或一个 URL")}</li>
      </ul>
    </div>
  );
}
