import { Copy } from "lucide-react";
import { useState } from "react";
import { run, useAction, useCommand } from "../api/client";
import { Button } from "../components/Button";
import { copy } from "../components/clipboard";
import { Dialog } from "../components/Dialog";
import { Field, Input } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";

export function ProxyDialog({ onClose }: { onClose: () => void }) {
  const proxies = useCommand("proxies.list", {});
  const start = useAction("proxies.start");
  const [upstream, setUpstream] = useState("");
  const [port, setPort] = useState("");
  const submit = () =>
    start.mutate(
      { upstream: upstream.trim(), port: Number(port) },
      { onSuccess: () => void proxies.refetch() },
    );
  return (
    <Dialog
      title={t("Reverse proxy", "反向代理")}
      onClose={onClose}
      closeLabel={t("Close", "关闭")}
      submit={{ label: t("Start", "启动"), run: submit, disabled: !upstream.trim() }}
    >
      <p>
        {t(
          "Shows a client's own HTTP behaviour: give the client the proxy's address. It runs while mcplumb is open. A client's OAuth does not pass through it.",
          "用于查看客户端自己的 HTTP 行为：请让客户端使用代理的地址。它只在 mcplumb 打开期间运行。客户端的 OAuth 无法通过它。",
        )}
      </p>
      <div className="row">
        <Field label={t("The server's URL", "服务器的 URL")} grow>
          <Input className="mono" value={upstream} onChange={setUpstream} />
        </Field>
        <Field label={t("Port", "端口")}>
          <Input
            type="number"
            min={1}
            max={65535}
            placeholder={t("Any", "任意")}
            value={port}
            onChange={setPort}
          />
        </Field>
      </div>
      <ProblemNote problem={start.error} />
      {proxies.data?.map(({ url, upstream }) => (
        <div key={url} className="card row">
          <code className="grow wrap">{`${url} → ${upstream}`}</code>
          <Button
            icon={Copy}
            label={t("Copy the address", "复制地址")}
            onClick={() => copy({ text: url })}
          />
          <Button
            onClick={() => attempt(run("proxies.stop", { url }).then(() => proxies.refetch()))}
          >
            {t("Stop", "停止")}
          </Button>
        </div>
      ))}
    </Dialog>
  );
}
