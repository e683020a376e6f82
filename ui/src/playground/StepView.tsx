import type { ChatStep } from "../api/bindings";
import { run } from "../api/client";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { Payload } from "../components/Payload";
import { attempt } from "../components/Toasts";
import { useHasBeenSeen } from "../lib/hooks";
import { t } from "../lib/i18n";
import { TextBlock } from "../results/TextBlock";

export function StepView({ step, live }: { step: ChatStep; live: boolean }) {
  return (
    <div className="stack tight" data-step={step.kind}>
      {step.kind === "text" && (
        <>
          <h3>{t("The model says", "模型说")}</h3>
          <TextBlock text={step.text} markdown />
        </>
      )}
      {step.kind === "call" && (
        <>
          <h3>
            {t(
              `The model calls ${step.tool} on ${step.server}`,
              `模型调用 ${step.server} 的 ${step.tool}`,
            )}
          </h3>
          <p className="muted wrap">{step.place}</p>
          <Payload text={step.arguments || "{}"} />
          {step.approved === null && live && <Approval key={step.id} call={step.id} />}
          {step.approved !== null && (
            <Mark tone={step.approved ? "good" : "off"}>
              {step.approved ? t("You allowed it", "你已允许") : t("You refused it", "你已拒绝")}
            </Mark>
          )}
        </>
      )}
      {step.kind === "result" && (
        <>
          <h3>
            {step.failed
              ? t("The model is told of a failure", "模型收到失败信息")
              : t("The model gets", "模型收到")}
          </h3>
          <Payload text={step.output} />
        </>
      )}
    </div>
  );
}

/** The next call's buttons can appear under the pointer, so they wait until that call can have been seen. */
function Approval({ call }: { call: number }) {
  const seen = useHasBeenSeen();
  const decide = (approved: boolean) => attempt(run("chat.approve", { call, approved }));
  return (
    <div className="row">
      <Button look="primary" disabled={!seen} onClick={() => decide(true)}>
        {t("Allow", "允许")}
      </Button>
      <Button disabled={!seen} onClick={() => decide(false)}>
        {t("Refuse", "拒绝")}
      </Button>
    </div>
  );
}
