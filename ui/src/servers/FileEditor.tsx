import { keepPreviousData } from "@tanstack/react-query";
import { useState } from "react";
import type { EditableFile, Finding } from "../api/bindings";
import { useCommand, useOverview } from "../api/client";
import { propose } from "../changes/Proposal";
import { CodeEditor } from "../components/CodeEditor";
import { Dialog } from "../components/Dialog";
import { Checkbox } from "../components/Form";
import { Mark } from "../components/Mark";
import { Findings, ProblemNote } from "../components/Note";
import { shortPath } from "../lib/format";
import { useDebounced } from "../lib/hooks";
import { t } from "../lib/i18n";

const NONE: Finding[] = [];

interface Props {
  source: string;
  /** What the user has come to mend. */
  finding?: Finding;
  onApplied: () => void;
  onClose: () => void;
}

export default function FileEditor(props: Props) {
  const { source, onClose } = props;
  const { data: overview } = useOverview();
  const { data: file, error } = useCommand("servers.file_text", { source }, { gcTime: 0 });
  const title = shortPath(
    overview?.sources.find(({ id }) => id === source)?.file ?? source,
    overview?.home ?? "~",
  );
  if (file) return <Editor {...props} title={title} file={file} />;
  if (!error) return null;
  return (
    <Dialog title={title} onClose={onClose}>
      <ProblemNote problem={error} />
    </Dialog>
  );
}

function Editor(props: Props & { title: string; file: EditableFile }) {
  const { source, finding, title, onApplied, onClose } = props;
  // What is written meanwhile is merged with the edit, which needs the text that it began with.
  const [file] = useState(props.file);
  const [text, setText] = useState(file.text);
  const [plainUtf8, setPlainUtf8] = useState(false);
  const checked = useCommand(
    "servers.check_text",
    { source, text: useDebounced(text, 200), utf8: plainUtf8 },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  const findings = checked.data ?? NONE;
  const isFoundInText = finding?.layer === "file" || finding?.layer === "entry";
  const review = async () => {
    const applied = await propose({
      kind: "saveFile",
      source,
      text,
      opened: file.text,
      plainUtf8,
    });
    if (applied) onApplied();
  };
  const encoding = file.encoding !== "utf8" && (
    <Checkbox checked={plainUtf8} onChange={setPlainUtf8}>
      {t("Save as UTF-8 without a byte order mark", "保存为不带 BOM 的 UTF-8")}
    </Checkbox>
  );
  return (
    <Dialog
      wide
      title={title}
      onClose={onClose}
      hasUnsaved={text !== file.text}
      extra={encoding}
      focus=".cm-content"
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: text === file.text && !plainUtf8,
      }}
    >
      {finding && !isFoundInText && <ProblemNote problem={finding} />}
      <CodeEditor
        initial={file.text}
        format={file.format}
        label={title}
        findings={findings}
        start={finding?.position}
        onChange={setText}
      />
      <div className="stack tight file-findings">
        <Findings
          findings={findings.map((finding) => ({
            ...finding,
            evidence: null,
            fix: finding.code === "syntax" ? null : finding.fix,
          }))}
        />
        {checked.data?.length === 0 && (
          <Mark tone="good">{t("The client can read this.", "客户端可以读取此内容。")}</Mark>
        )}
      </div>
    </Dialog>
  );
}
