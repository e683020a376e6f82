import { ClipboardCopy, Stethoscope } from "lucide-react";
import type { Overview, ServerRow } from "../api/bindings";
import { run, useAction, useCommand, useOverview } from "../api/client";
import { Button } from "../components/Button";
import { copy } from "../components/clipboard";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { t } from "../lib/i18n";
import { checkups } from "./checkups";
import { IssueNote } from "./IssueNote";
import { ServerCard } from "./ServerCard";

const enabledServers = (overview: Overview | undefined) =>
  overview?.servers.filter((server) => server.enabled) ?? [];

export function CheckupButtons() {
  const servers = enabledServers(useOverview().data);
  const { running } = checkups.useChecks();
  return (
    <>
      <Button
        icon={ClipboardCopy}
        onClick={() => copy(run("checkups.report", {}).then((text) => ({ text })))}
      >
        {t("Copy report", "复制报告")}
      </Button>
      {running > 0 ? (
        <Button onClick={checkups.cancel}>
          {t(`Cancel (${running} left)`, `取消（还剩 ${running} 个）`)}
        </Button>
      ) : (
        <Button
          look="primary"
          icon={Stethoscope}
          disabled={servers.length === 0}
          onClick={() => checkups.start(servers)}
        >
          {t("Examine all servers", "诊断所有服务器")}
        </Button>
      )}
    </>
  );
}

export function Checkup() {
  const { data: overview } = useOverview();
  const setup = useCommand("checkups.check_setup", { models: false }, { topic: "files" });
  const tested = useAction("checkups.check_setup");
  const { of: checkOf, running } = checkups.useChecks();
  const ofFiles = setup.data?.filter(({ finding }) => finding.layer !== "model");
  const ofModels = (tested.data ?? setup.data)?.filter(({ finding }) => finding.layer === "model");
  const isBroken = (server: ServerRow) =>
    checkOf(server)?.report?.chain.some(([, link]) => link === "broken");
  let servers = enabledServers(overview);
  // What is broken comes first, but only once all is in, so that no card moves meanwhile.
  if (running === 0) {
    servers = [...servers.filter(isBroken), ...servers.filter((server) => !isBroken(server))];
  }
  return (
    <div className="stack padded narrow">
      <ProblemNote problem={setup.error ?? tested.error} />
      <h2>{t("Files", "文件")}</h2>
      {ofFiles?.length === 0 && (
        <Mark tone="good">
          {t("Every client can read its files.", "各客户端都能读取自己的文件。")}
        </Mark>
      )}
      {ofFiles?.map((issue, index) => (
        <IssueNote key={index} issue={issue} />
      ))}
      <h2>{t("Servers", "服务器")}</h2>
      {servers.length === 0 && (
        <p className="muted">
          {t("There is no enabled server to examine.", "没有已开启的服务器可供诊断。")}
        </p>
      )}
      {servers.map((server) => (
        <ServerCard key={server.id} server={server} check={checkOf(server)} />
      ))}
      <div className="row">
        <h2 className="grow">{t("Models", "模型")}</h2>
        <Button busy={tested.isPending} onClick={() => tested.mutate({ models: true })}>
          {t("Test the gateways (costs tokens)", "测试网关（消耗 token）")}
        </Button>
      </div>
      {ofModels?.length === 0 && (
        <Mark tone="good">
          {tested.data
            ? t("No gateway in use has failed.", "正在使用的网关都没有失败。")
            : t("Nothing is wrong in the settings.", "设置中没有发现问题。")}
        </Mark>
      )}
      {ofModels?.map((issue, index) => (
        <IssueNote key={index} issue={issue} />
      ))}
    </div>
  );
}
