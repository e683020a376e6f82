import { useState } from "react";
import type { Question, SessionView } from "../api/bindings";
import { run } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, TextArea } from "../components/Form";
import { Payload } from "../components/Payload";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { asObject, asText, type JsonObject, readObject, writeJson } from "../lib/json";
import { ResultView } from "../results/ResultView";
import { SchemaForm } from "./form/SchemaForm";
import { initial } from "./form/schema";
import { rootsOf } from "./roots";
import { Violations } from "./Violations";

interface Props {
  server: string;
  params: JsonObject;
  /** Null refuses. */
  answer: (result: JsonObject | null) => void;
}

/** What a server asks of its client, answered by the user. */
export function QuestionDialog({
  session,
  question,
}: {
  session: SessionView;
  question: Question;
}) {
  const answer = (result: JsonObject | null) =>
    attempt(
      run("playground.answer", {
        session: session.id,
        question: question.id,
        result: result && writeJson(result, 0),
      }),
    );
  const props = { server: session.name, params: readObject(question.params), answer };
  switch (question.method) {
    case "elicitation/create":
      return <Elicitation {...props} defaults={readObject(question.defaults)} />;
    case "roots/list":
      return <Roots {...props} />;
    default:
      return <Sampling {...props} />;
  }
}

function Elicitation({ server, params, answer, defaults }: Props & { defaults: JsonObject }) {
  const schema = asObject(params.requestedSchema);
  const [opened] = useState(
    (): JsonObject => ({ ...asObject(initial(schema, schema)), ...defaults }),
  );
  const [content, setContent] = useState(opened);
  const url = params.mode === "url" ? asText(params.url) : undefined;
  const accept = () => {
    if (url) attempt(run("logins.open_page", { url }));
    answer({ action: "accept", content: url ? undefined : content });
  };
  return (
    <Dialog
      title={t(`${server} asks you`, `${server} 向你提问`)}
      onClose={() => answer({ action: "cancel" })}
      hasUnsaved={content !== opened}
      extra={<Button onClick={() => answer({ action: "decline" })}>{t("Decline", "拒绝")}</Button>}
      submit={{
        label: url ? t("Open in the browser", "在浏览器中打开") : t("Send", "发送"),
        run: accept,
      }}
    >
      <p className="wrap">{asText(params.message)}</p>
      {url ? (
        <Payload text={url} />
      ) : (
        <>
          <SchemaForm root={schema} value={content} onChange={setContent} />
          <Violations schema={schema} text={writeJson(content)} />
        </>
      )}
    </Dialog>
  );
}

function Sampling({ server, params, answer }: Props) {
  const [text, setText] = useState("");
  const send = () =>
    answer({
      role: "assistant",
      model: "user",
      stopReason: "endTurn",
      content: { type: "text", text },
    });
  return (
    <Dialog
      title={t(`${server} asks for a model's reply`, `${server} 请求模型的回复`)}
      onClose={() => answer(null)}
      hasUnsaved={text !== ""}
      closeLabel={t("Decline", "拒绝")}
      submit={{ label: t("Send", "发送"), run: send }}
    >
      {asText(params.systemPrompt) && <p className="muted wrap">{asText(params.systemPrompt)}</p>}
      <ResultView value={params} />
      <Field label={t("Reply as the model", "以模型的身份回复")}>
        <TextArea rows={4} value={text} onChange={setText} />
      </Field>
    </Dialog>
  );
}

function Roots({ server, answer }: Props) {
  const [text, setText] = useState("");
  const send = () => answer({ roots: rootsOf(text) });
  return (
    <Dialog
      title={t(`${server} asks which folders it may use`, `${server} 询问它可以使用哪些文件夹`)}
      onClose={() => answer(null)}
      closeLabel={t("Decline", "拒绝")}
      submit={{ label: t("Send", "发送"), run: send }}
    >
      <Field
        label={t("Roots, one on each line", "根目录，每行一个")}
        hint={t("With none, the server keeps its own settings.", "留空则服务器沿用自己的设置。")}
      >
        <TextArea className="mono" rows={4} value={text} onChange={setText} />
      </Field>
    </Dialog>
  );
}
