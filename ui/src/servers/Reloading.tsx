import { RotateCw } from "lucide-react";
import { useState } from "react";
import type { ServerRow } from "../api/bindings";
import { useAction, useHome } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Checkbox, Group, Input } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { Rows } from "../components/Rows";
import { toast } from "../components/Toasts";
import { dotted, shortPath } from "../lib/format";
import { say, t } from "../lib/i18n";
import { PathPicker } from "./PathPicker";

/** For a server whose tap can restart it. */
export function Reloading({ server: { id, reload } }: { server: ServerRow }) {
  const restart = useAction("restarts.restart");
  const home = useHome();
  if (!reload) return null;
  const paths = reload.watch.map((path) => shortPath(path, home)).join(", ");
  const run = () =>
    restart.mutate({ id }, { onSuccess: ({ summary }) => toast({ lines: [say(summary)] }) });
  return (
    <>
      <div className="row">
        <Button icon={RotateCw} busy={restart.isPending} onClick={run}>
          {t("Restart", "重启")}
        </Button>
        <span className="muted wrap">
          {dotted(
            paths && t(`Watches ${paths}`, `监视 ${paths}`),
            reload.afterCrash && t("Restarts after a crash", "崩溃后重启"),
          )}
        </span>
      </div>
      <ProblemNote problem={restart.error}>
        <Button onClick={restart.reset}>{t("Dismiss", "关闭")}</Button>
      </ProblemNote>
    </>
  );
}

export function ReloadDialog({ server, onClose }: { server: ServerRow; onClose: () => void }) {
  const [opened] = useState(server.reload?.watch ?? [""]);
  const [watch, setWatch] = useState(opened);
  const [afterCrash, setAfterCrash] = useState(server.reload?.afterCrash ?? false);
  const choose = async (reload: ServerRow["reload"]) => {
    if (await propose({ kind: "setReload", id: server.id, reload })) onClose();
  };
  return (
    <Dialog
      title={t(
        `Reload ${server.name} without restarting its client`,
        `不重启客户端即可重新加载 ${server.name}`,
      )}
      onClose={onClose}
      hasUnsaved={watch !== opened}
      extra={
        server.reload && (
          <Button onClick={() => void choose(null)}>{t("Stop reloading", "停止重新加载")}</Button>
        )
      }
      submit={{
        label: t("Review the change", "查看更改"),
        run: () => choose({ watch: watch.filter((path) => path.trim()), afterCrash }),
      }}
    >
      <p className="muted">
        {t(
          "mcplumb records the server, and can then restart it while the client's conversation goes on. A call that is running gets an error, and is never sent twice.",
          "mcplumb 会记录该服务器，之后便可在客户端对话不中断的情况下重启它。正在进行的调用会得到错误，且绝不会被发送两次。",
        )}
      </p>
      <Group label={t("Restart it when these change", "以下内容变化时重启")}>
        <Rows
          items={watch}
          onChange={setWatch}
          blank={() => ""}
          addLabel={t("Add a path", "添加路径")}
        >
          {(path, change) => (
            <>
              <Input
                className="mono grow"
                aria-label={t("File or folder", "文件或文件夹")}
                placeholder={t(
                  "A whole path, such as ~/code/server",
                  "完整路径，例如 ~/code/server",
                )}
                value={path}
                onChange={change}
              />
              <PathPicker kind="either" value={path} onChange={change} />
            </>
          )}
        </Rows>
      </Group>
      <Checkbox checked={afterCrash} onChange={setAfterCrash}>
        {t("Restart it after a crash too", "崩溃后也重启")}
      </Checkbox>
    </Dialog>
  );
}
