import { Trash2 } from "lucide-react";
import { useState } from "react";
import type { Call, Outcome } from "../api/bindings";
import { run, useAction, useCommand } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, Input, TextArea } from "../components/Form";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";
import { readJson, writeJson } from "../lib/json";

export function SaveDialog({
  call,
  outcome,
  onClose,
  ...suggested
}: {
  call: Call;
  name: string;
  outcome: Outcome | undefined;
  onClose: () => void;
}) {
  const [name, setName] = useState(suggested.name);
  const [expected, setExpected] = useState(() =>
    writeJson(readJson(outcome?.error ? `{"error":${outcome.error}}` : (outcome?.result ?? ""))),
  );
  const save = useAction("save_call");
  const submit = () =>
    save.mutate({ call: { ...call, name, expected: expected.trim() || null } }, { onSuccess: onClose });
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
      <Field label={t("Name", "名称")} hint={t("A saved call of this name is replaced.", "同名的已存调用会被替换。")}>
        <Input value={name} onChange={setName} />
      </Field>
      <Field label={t("Expected result", "预期结果")} hint={hint}>
        <TextArea className="mono" rows={10} value={expected} onChange={setExpected} />
      </Field>
      <ProblemNote problem={save.error} />
    </Dialog>
  );
}

export function SavedDialog({ onOpen, onClose }: { onOpen: (call: Call) => void; onClose: () => void }) {
  const { data: calls = [], error } = useCommand("saved_calls", {}, { topic: "playground" });
  const runAll = useAction("run_saved");
  const close = () => {
    runAll.cancel();
    onClose();
  };
  const open = (call: Call) => {
    close();
    onOpen(call);
  };
  return (
    <Dialog
      title={t("Saved calls", "已存调用")}
      onClose={close}
      closeLabel={t("Close", "关闭")}
      submit={{
        label: t("Run them all", "全部运行"),
        run: () => runAll.mutate({ calls }),
        busy: runAll.isPending,
        disabled: calls.length === 0,
      }}
    >
      <ProblemNote problem={error ?? runAll.error} />
      {calls.length === 0 && (
        <p className="muted">
          {t(
            "Save a call with the bookmark below its form. Saved calls run together, here or with “mcplumb saved run”.",
            "用表单下方的书签按钮保存调用。已存调用可在这里一起运行，也可使用“mcplumb saved run”。",
          )}
        </p>
      )}
      {calls.map((call) => {
        const result = runAll.data?.find(({ name }) => name === call.name);
        return (
          <div key={call.name} className="stack tight">
            <div className="row">
              <button type="button" className="link clip" onClick={() => open(call)}>
                {call.name}
              </button>
              <span className="muted grow clip">{call.target.kind === "entry" && call.target.id}</span>
              {result && (
                <Mark tone={result.failure ? "bad" : "good"}>
                  {result.failure ? t("Failed", "失败") : t("Passed", "通过")}
                </Mark>
              )}
              <Button
                icon={Trash2}
                label={t(`Remove ${call.name}`, `删除 ${call.name}`)}
                onClick={() => attempt(run("remove_saved_call", { name: call.name }))}
              />
            </div>
            <ProblemNote problem={result?.failure} />
          </div>
        );
      })}
    </Dialog>
  );
}
