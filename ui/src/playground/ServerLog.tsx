import type { SessionView } from "../api/bindings";
import { run } from "../api/client";
import { Select } from "../components/Form";
import { Payload } from "../components/Payload";
import { attempt } from "../components/Toasts";
import { clock } from "../lib/format";
import { t } from "../lib/i18n";

const LOG_LEVELS = ["debug", "info", "notice", "warning", "error"];

export function ServerLog({ session }: { session: SessionView }) {
  const level = session.logLevel ?? "";
  const change = (chosen: string) =>
    attempt(run("playground.set_log_level", { session: session.id, level: chosen }));
  const levels = LOG_LEVELS.map((name): [string, string] => [name, name]);
  const notices = session.notices.map(
    ({ time, method, params }) => `${clock(time)} ${method} ${params}`,
  );
  return (
    <div className="scroll padded stack">
      {!session.remote && <h3>{t("The end of stderr", "stderr 的末尾")}</h3>}
      {!session.remote && <LogText text={session.stderr} />}
      <div className="row">
        <h3 className="grow">{t("Notifications", "通知")}</h3>
        <Select
          aria-label={t("Log level", "日志级别")}
          value={level}
          options={level ? levels : [["", t("Log level", "日志级别")], ...levels]}
          onChange={change}
        />
      </div>
      <LogText text={notices.join("\n")} />
    </div>
  );
}

function LogText({ text }: { text: string }) {
  if (text === "") return <p className="muted">{t("Nothing so far.", "暂无内容。")}</p>;
  return <Payload text={text} />;
}
