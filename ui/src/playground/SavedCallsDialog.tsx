import { Trash2 } from "lucide-react";
import { useState } from "react";
import type { Call, Candidate, Operation, SavedRow } from "../api/bindings";
import { run, useAction, useCommand, useOverview } from "../api/client";
import { Button } from "../components/Button";
import { Confirm, Dialog } from "../components/Dialog";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { Payload } from "../components/Payload";
import { attempt } from "../components/Toasts";
import { askForMissingInputs } from "../inputs/ask";
import { t } from "../lib/i18n";
import { ChooseServer } from "./ChooseServer";
import { rowOf } from "./sessions";

export function SavedCallsDialog({
  onOpen,
  onClose,
}: {
  onOpen: (call: Call) => void;
  onClose: () => void;
}) {
  const { data: rows = [], error } = useCommand("saved_calls.list", {}, { topics: ["playground"] });
  const servers = useOverview().data?.servers ?? [];
  const runAll = useAction("saved_calls.run");
  const [choosing, setChoosing] = useState<SavedRow>();
  const [removing, setRemoving] = useState<string>();
  const close = () => {
    runAll.cancel();
    onClose();
  };
  const open = (row: SavedRow) => {
    if (row.destination.kind === "unclear") return setChoosing(row);
    close();
    onOpen({ target: row.destination.server.target, operation: row.call.operation });
  };
  const assignServer = ({ call: { name, operation, expected } }: SavedRow, { target }: Candidate) =>
    attempt(
      run("saved_calls.save", { name, call: { target, operation }, expected }).then(runAll.reset),
    );
  const askAndRun = async () => {
    for (const { destination } of rows) {
      if (destination.kind !== "certain") continue;
      const server = rowOf(servers, destination.server.target);
      if (server?.asksForInput && !(await askForMissingInputs(server.id))) return;
    }
    runAll.mutate({ calls: rows.map(({ call }) => call), allowed: [] });
  };
  const runs = runAll.data?.kind === "ran" ? runAll.data.runs : [];
  const unapproved = runAll.data?.kind === "unapproved" ? runAll.data.names : [];
  const asked = runAll.variables;
  return (
    <>
      <Dialog
        title={t("Saved calls", "已存调用")}
        onClose={close}
        closeLabel={t("Close", "关闭")}
        submit={{
          label: t("Run them all", "全部运行"),
          run: () => attempt(askAndRun()),
          busy: runAll.isPending,
          disabled: rows.length === 0,
        }}
      >
        <ProblemNote problem={error ?? runAll.error} />
        {rows.length === 0 && (
          <p className="muted">
            {t(
              "Save a call with the bookmark below its form. Saved calls run together, here or with “mcplumb saved run”.",
              "用表单下方的书签按钮保存调用。已存调用可在这里一起运行，也可使用“mcplumb saved run”。",
            )}
          </p>
        )}
        {rows.map((row) => {
          const { name } = row.call;
          const result = runs.find((other) => other.name === name);
          return (
            <div key={name} className="stack tight">
              <div className="row">
                <button type="button" className="link clip" onClick={() => open(row)}>
                  {name}
                </button>
                <span className="muted grow wrap">{serverOf(row)}</span>
                {row.destination.kind === "unclear" && (
                  <Button onClick={() => setChoosing(row)}>
                    {t("Choose its server…", "选择服务器…")}
                  </Button>
                )}
                {result && (
                  <Mark tone={result.failure ? "bad" : "good"}>
                    {result.failure ? t("Failed", "失败") : t("Passed", "通过")}
                  </Mark>
                )}
                <Button
                  icon={Trash2}
                  label={t(`Remove ${name}`, `删除 ${name}`)}
                  onClick={() => setRemoving(name)}
                />
              </div>
              <ProblemNote problem={result?.failure} />
            </div>
          );
        })}
      </Dialog>
      {removing !== undefined && (
        <Confirm
          title={t(`Remove ${removing}?`, `删除 ${removing}？`)}
          label={t("Remove", "删除")}
          guarded
          onConfirm={() => attempt(run("saved_calls.remove", { name: removing }))}
          onClose={() => setRemoving(undefined)}
        >
          <p>{t("This cannot be undone.", "此操作无法撤销。")}</p>
        </Confirm>
      )}
      {choosing?.destination.kind === "unclear" && (
        <ChooseServer
          reason={choosing.destination.reason}
          candidates={choosing.destination.candidates}
          onChoose={(server) => assignServer(choosing, server)}
          onClose={() => setChoosing(undefined)}
        />
      )}
      {asked && unapproved.length > 0 && (
        <Confirm
          title={t("Run destructive tools?", "运行具有破坏性的工具？")}
          label={t("Run them too", "一并运行")}
          guarded
          onConfirm={() =>
            runAll.mutate({ calls: asked.calls, allowed: [...asked.allowed, ...unapproved] })
          }
          onClose={runAll.reset}
        >
          <p>
            {t(
              "Nothing has run yet. These calls use a tool that is marked destructive, or a server whose tools could not be listed:",
              "尚未运行任何调用。以下调用所用的工具被服务器标记为具有破坏性，或服务器未能列出工具：",
            )}
          </p>
          {rows
            .filter(({ call }) => unapproved.includes(call.name))
            .map((row) => (
              <div key={row.call.name} className="stack tight">
                <div className="row">
                  <strong className="clip">{row.call.name}</strong>
                  <span className="muted grow wrap">{serverOf(row)}</span>
                </div>
                <Payload text={whatIsSent(row.call.operation)} />
              </div>
            ))}
        </Confirm>
      )}
    </>
  );
}

function serverOf({ destination }: SavedRow) {
  return destination.kind === "certain"
    ? `${destination.server.name} · ${destination.server.place}`
    : "";
}

function whatIsSent(operation: Operation) {
  if (operation.kind === "raw") return operation.message;
  return operation.kind === "resource" ? operation.uri : `${operation.name} ${operation.arguments}`;
}
