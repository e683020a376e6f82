import type { ImportQuestion } from "../api/bindings";
import { Field, SecretInput, Select } from "../components/Form";
import { dotted } from "../lib/format";
import { say, t } from "../lib/i18n";
import { inert } from "../lib/inert";
import { PathPicker } from "../servers/PathPicker";

interface Props {
  question: ImportQuestion;
  /** Empty leaves it to the default, if there is one. */
  value: string;
  onChange: (value: string) => void;
}

export function QuestionField({ question, value, onChange }: Props) {
  const { id, description, placeholder, choices, secret, kind, need } = question;
  const isMissing = need === "required" && !value && question.default === null;
  const needs = {
    required: isMissing
      ? t(
          "Without it, the server is written switched off.",
          "不填的话，服务器写入后会处于关闭状态。",
        )
      : "",
    optional: t("Optional.", "可不填。"),
    forTrying: t(
      "Only for the trial: the client asks for it by itself.",
      "仅用于试运行：客户端会自行询问。",
    ),
  };
  return (
    <Field label={inert(id)} hint={dotted(say(description), needs[need])}>
      {choices.length > 0 ? (
        <Select
          value={value || (question.default ?? "")}
          options={[...(question.default === null ? [""] : []), ...choices].map((choice) => [
            choice,
            inert(choice),
          ])}
          onChange={onChange}
        />
      ) : (
        <span className="row">
          <SecretInput
            secret={secret}
            placeholder={inert((!secret && question.default) || placeholder || "")}
            value={value}
            onChange={onChange}
          />
          {kind !== "text" && (
            <PathPicker
              kind={kind === "folder" ? "folder" : "either"}
              value={value}
              onChange={onChange}
            />
          )}
        </span>
      )}
    </Field>
  );
}
