import { useState } from "react";
import type { ClientModel } from "../api/bindings";
import { run, useCommand, useJob } from "../api/client";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Field, Select } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { t } from "../lib/i18n";
import { useModelTest } from "./queries";
import { Verdict } from "./Verdict";

interface Props {
  name: string;
  clients: ClientModel[];
  onClose: () => void;
}

export function TestDialog({ name, clients, onClose }: Props) {
  const firstClient =
    clients.find(({ uses }) => uses.some(({ profile }) => profile === name)) ??
    clients.find(({ installed }) => installed) ??
    clients[0];
  const [client, setClient] = useState(firstClient?.client ?? "");
  const test = useModelTest();
  const latest = useCommand(
    "models.latest_test",
    { profile: name, client },
    { topics: ["files", "health", "time"], gcTime: 0 },
  );
  const start = () => test.mutate({ profile: name, client });
  const adopt = useJob(async () => {
    await run("models.adopt", { profile: name, client });
    start();
  });
  const tested = test.isPending || latest.isError ? null : latest.data;
  const report = tested?.report;
  const choose = (chosen: string) => {
    test.cancel();
    test.reset();
    adopt.reset();
    setClient(chosen);
  };
  const close = () => {
    test.cancel();
    onClose();
  };
  return (
    <Dialog
      title={t(`Test ${name}`, `测试 ${name}`)}
      onClose={close}
      closeLabel={t("Close", "关闭")}
      submit={{ label: t("Send the request", "发送请求"), run: start, busy: test.isPending }}
    >
      <Field
        label={t("As which client", "模拟哪个客户端")}
        hint={t(
          "One tiny streaming request, the way that client sends it. It costs a few tokens.",
          "按该客户端的方式发送一个很小的流式请求，会消耗少量 token。",
        )}
      >
        <Select
          value={client}
          options={clients.map((known) => [known.client, known.label])}
          onChange={choose}
        />
      </Field>
      {report && <code className="muted wrap">{`POST ${report.url}`}</code>}
      {tested && report && (
        <Verdict tested={tested}>
          {(report.workingBase || report.workingHeader) && (
            <Button onClick={() => adopt.mutate(undefined)}>
              {t("Put that in the profile", "写入配置")}
            </Button>
          )}
        </Verdict>
      )}
      <ProblemNote problem={test.error ?? adopt.error ?? latest.error} />
    </Dialog>
  );
}
