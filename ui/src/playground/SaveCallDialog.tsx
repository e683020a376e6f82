import { useState } from "react";
import type { Call, CallOutcome } from "../api/bindings";
import { useAction } from "../api/client";
import { Dialog } from "../components/Dialog";
import { Field, Input, TextArea } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { t } from "../lib/i18n";
import { readJson, writeJson } from "../lib/json";

export function SaveCallDialog({
  call,
  outcome,
  onClose,
  ...suggested
}: {
  call: Call;
  name: string;
  outcome: CallOutcome | undefined;
  onClose: () => void;
}) {
  const [name, setName] = useState(suggested.name);
  const [expected, setExpected] = useState(() => suggestedExpectation(outcome));
  const save = useAction("saved_calls.save");
  const submit = () =>
    save.mutate({ name, call, expected: expected.trim() || null }, { onSuccess: onClose });
  const hint = t(
    "The result must contain this. Delete what may vary; with nothing here, the call only has to succeed.",
    "结果必须包含这些内容。请删去可能变化的部分；留空则只要求调用成功。",
  );
  return (
    <Dialog
      title={t("Save this call", "保存此调用")}
      onClose={onClose}
      submit={{ label: t("Save", "保存"), run: submit, disabled: !name.trim() }}
    >
      <Field
        label={t("Name", "名称")}
        hint={t("A saved call of this name is replaced.", "同名的已存调用会被替换。")}
      >
        <Input value={name} onChange={setName} />
      </Field>
      <Field label={t("Expected result", "预期结果")} hint={hint}>
        <TextArea className="mono" rows={10} value={expected} onChange={setExpected} />
      </Field>
      <ProblemNote problem={save.error} />
    </Dialog>
  );
}

function suggestedExpectation(outcome: CallOutcome | undefined) {
  if (outcome?.error) return writeJson(readJson(`{"error":${outcome.error}}`));
  return writeJson(readJson(outcome?.result ?? ""));
}
