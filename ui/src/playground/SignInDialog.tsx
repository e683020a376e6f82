import { useState } from "react";
import type { Identity } from "../api/bindings";
import { Confirm } from "../components/Dialog";
import { Field, Input, SecretInput } from "../components/Form";
import { t } from "../lib/i18n";

export function SignInDialog({
  onSignIn,
  onClose,
}: {
  onSignIn: (identity: Identity) => void;
  onClose: () => void;
}) {
  const [clientId, setClientId] = useState("");
  const [clientSecret, setClientSecret] = useState("");
  const [port, setPort] = useState("");
  const signIn = () =>
    onSignIn({
      clientId: clientId || null,
      clientSecret: clientSecret || null,
      callbackPort: Number(port) || null,
    });
  return (
    <Confirm
      title={t("Sign in", "登录")}
      label={t("Open the browser", "打开浏览器")}
      onConfirm={signIn}
      onClose={onClose}
    >
      <p>
        {t(
          "Most servers need none of this: mcplumb registers itself.",
          "多数服务器不需要填写以下内容：mcplumb 会自行注册。",
        )}
      </p>
      <Field label={t("Client id", "客户端 id")}>
        <Input className="mono" value={clientId} onChange={setClientId} />
      </Field>
      <Field label={t("Client secret", "客户端密钥")}>
        <SecretInput value={clientSecret} onChange={setClientSecret} />
      </Field>
      <Field
        label={t("Port of the redirect address", "回调地址的端口")}
        hint={`http://127.0.0.1:${port || "PORT"}/callback`}
      >
        <Input type="number" min={1} max={65535} value={port} onChange={setPort} />
      </Field>
    </Confirm>
  );
}
