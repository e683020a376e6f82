import { useState } from "react";
import type { ClientModel, ProfileTest } from "../api/bindings";
import { useAction } from "../api/client";
import { Dialog } from "../components/Dialog";
import { Field, Select } from "../components/Form";
import { Mark } from "../components/Mark";
import { ProblemNote } from "../components/Note";
import { say, t } from "../lib/i18n";

const SUITED = "";

export function TestAllDialog({
  clients,
  onClose,
}: {
  clients: ClientModel[];
  onClose: () => void;
}) {
  const [client, setClient] = useState(SUITED);
  const tests = useAction("models.test_all");
  const choose = (chosen: string) => {
    tests.cancel();
    tests.reset();
    setClient(chosen);
  };
  const close = () => {
    tests.cancel();
    onClose();
  };
  return (
    <Dialog
      wide
      title={t("Test all profiles", "测试全部配置")}
      onClose={close}
      closeLabel={t("Close", "关闭")}
      submit={{
        label: t("Send the requests", "发送请求"),
        run: () => tests.mutate({ client: client === SUITED ? null : client }),
        busy: tests.isPending,
      }}
    >
      <Field
        label={t("As which client", "模拟哪个客户端")}
        hint={t(
          "One tiny request for each profile. Each costs a few tokens.",
          "每个配置发送一个很小的请求，各会消耗少量 token。",
        )}
      >
        <Select
          value={client}
          options={[
            [SUITED, t("One that suits each profile", "各自适合的客户端")],
            ...clients.map((known): [string, string] => [known.client, known.label]),
          ]}
          onChange={choose}
        />
      </Field>
      <ProblemNote problem={tests.error} />
      {tests.data && <Results tests={tests.data} />}
    </Dialog>
  );
}

function Results({ tests }: { tests: ProfileTest[] }) {
  return (
    <table className="profile-tests">
      <thead>
        <tr>
          <th>{t("Profile", "配置")}</th>
          <th>{t("As", "模拟")}</th>
          <th className="number">{t("First token", "首个 token")}</th>
          <th>{t("Verdict", "结论")}</th>
        </tr>
      </thead>
      <tbody>
        {tests.map(({ profile, label, firstTokenMs, problem }) => (
          <tr key={profile} data-profile={profile}>
            <td className="wrap">{profile}</td>
            <td>{label}</td>
            <td className="number">{firstTokenMs !== null && `${firstTokenMs} ms`}</td>
            <td className="wrap">
              <Mark tone={problem ? "bad" : "good"}>
                {problem ? t("Failed", "失败") : t("It works", "可用")}
              </Mark>
              {problem && <p data-code={problem.code}>{say(problem.message)}</p>}
              {problem?.fix && <p className="muted">{say(problem.fix)}</p>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
