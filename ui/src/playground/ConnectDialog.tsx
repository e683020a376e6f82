import { useState } from "react";
import type { ConnectOptions, Identity, ServerRow, Target } from "../api/bindings";
import { Confirm } from "../components/Dialog";
import { Field, Input, SecretInput, Select } from "../components/Form";
import { t } from "../lib/i18n";
import { BLANK_SERVER, ServerFields } from "../servers/ServerFields";
import { TypedInServers } from "./TypedInServers";

export const USUAL: ConnectOptions = { revision: null, signIn: null, timeoutSeconds: null };
const REVISIONS = ["2026-07-28", "2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

interface Props {
  servers: ServerRow[];
  onConnect: (target: Target, options: ConnectOptions) => void;
  onClose: () => void;
}

export function ConnectDialog({ servers, onConnect, onClose }: Props) {
  const [id, setId] = useState(servers[0]?.id ?? "");
  const [server, setServer] = useState(BLANK_SERVER);
  const [revision, setRevision] = useState("");
  const options = { ...USUAL, revision: revision || null };
  const connect = () => onConnect(id ? { kind: "entry", id } : { kind: "direct", server }, options);
  return (
    <Confirm
      title={t("Connect to a server", "连接服务器")}
      label={t("Connect", "连接")}
      onConfirm={connect}
      onClose={onClose}
    >
      <div className="row">
        <Field label={t("Server", "服务器")} grow>
          <Select
            value={id}
            options={[
              ...servers.map((row): [string, string] => [row.id, row.address]),
              ["", t("Type one in…", "手动输入…")],
            ]}
            onChange={setId}
          />
        </Field>
        <Field label={t("Revision", "协议版本")}>
          <Select
            value={revision}
            options={[
              ["", t("The newest that works", "可用的最新版本")],
              ...REVISIONS.map((name): [string, string] => [name, name]),
            ]}
            onChange={setRevision}
          />
        </Field>
      </div>
      {!id && (
        <ServerFields
          client={{ fields: ["cwd", "timeout"], transports: ["stdio", "http", "sse"] }}
          server={server}
          onChange={setServer}
        />
      )}
      {!id && (
        <TypedInServers
          onConnect={(target) => {
            onClose();
            onConnect(target, options);
          }}
        />
      )}
    </Confirm>
  );
}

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
