import { useState } from "react";
import type { Call, CallOutcome } from "../api/bindings";
import { useAction, useCommand } from "../api/client";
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
  server: string;
  outcome: CallOutcome | undefined;
  onClose: () => void;
}) {
  const taken = useCommand("saved_calls.list", {}, { gcTime: 0 }).data?.map(
    ({ call }) => call.name,
  );
  const [typed, setName] = useState<string>();
  const name = typed ?? freeName(suggested.name, suggested.server, taken ?? []);
  const replaces = taken?.includes(name);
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
      submit={{
        label: replaces ? t("Replace", "替换") : t("Save", "保存"),
        run: submit,
        disabled: !name.trim(),
      }}
    >
      <Field
        label={t("Name", "名称")}
        hint={
          replaces ? t("There is a saved call of this name.", "已有同名的已存调用。") : undefined
        }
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

function freeName(name: string, server: string, taken: string[]) {
  let free = name;
  for (let number = 1; taken.includes(free); number++)
    free = number === 1 ? `${server} ${name}` : `${server} ${name} ${number}`;
  return free;
}

function suggestedExpectation(outcome: CallOutcome | undefined) {
  if (outcome?.error) return writeJson(readJson(`{"error":${outcome.error}}`));
  return writeJson(readJson(outcome?.result ?? ""));
}
