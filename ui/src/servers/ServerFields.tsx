import { keepPreviousData } from "@tanstack/react-query";
import type { ClientRow, Field as FieldName, Pair, Server } from "../api/bindings";
import { useCommand } from "../api/client";
import { Field, Group, Input, SecretInput, Select } from "../components/Form";
import { Rows } from "../components/Rows";
import { t } from "../lib/i18n";
import { options, TRANSPORTS } from "../lib/labels";

export const BLANK_SERVER: Server = {
  transport: "stdio",
  command: "",
  args: [],
  env: [],
  passedEnv: [],
  cwd: null,
  url: "",
  headers: [],
  envHeaders: [],
  bearerEnv: null,
  timeout: null,
  startupTimeout: null,
  autoApprove: [],
  disabledTools: [],
};

interface Props {
  /** The form offers only what this client understands. */
  client: Pick<ClientRow, "fields" | "transports">;
  server: Server;
  onChange: (server: Server) => void;
}

/** Until the answer is in, everything is hidden. */
function useSecrets(pairs: Pair[]) {
  const { data } = useCommand(
    "secrets_among",
    { pairs },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  return (index: number) => (data ? (data[index] ?? false) : true);
}

export function ServerFields({ client, server, onChange }: Props) {
  const set =
    <K extends keyof Server>(key: K) =>
    (value: Server[K]) =>
      onChange({ ...server, [key]: value });
  const has = (field: FieldName) => client.fields.includes(field);
  const isBridged = !client.transports.includes(server.transport);
  const isSecretUrl = useSecrets([{ name: "", value: server.url }])(0);
  const optional = (key: "cwd" | "bearerEnv", label: string) =>
    has(key) && (
      <Field label={label}>
        <Input
          className="mono"
          value={server[key] ?? ""}
          onChange={(text) => set(key)(text || null)}
        />
      </Field>
    );
  const seconds = (key: "timeout" | "startupTimeout", label: string) =>
    has(key) && (
      <Field label={label} grow>
        <input
          type="number"
          min={0}
          step="any"
          placeholder={t("The client's default", "客户端默认值")}
          value={server[key] ?? ""}
          onChange={({ target }) => set(key)(target.value ? target.valueAsNumber : null)}
        />
      </Field>
    );
  const list = (key: "passedEnv" | "autoApprove" | "disabledTools", label: string) =>
    has(key) && <Words label={label} words={server[key]} onChange={set(key)} />;
  return (
    <>
      <Field
        label={t("Transport", "传输方式")}
        hint={
          isBridged
            ? t(
                "This client lacks it, so mcplumb's bridge will carry it.",
                "此客户端不支持该方式，将由 mcplumb 的桥接代为连接。",
              )
            : undefined
        }
      >
        <Select
          value={server.transport}
          options={options(TRANSPORTS)}
          onChange={set("transport")}
        />
      </Field>
      {server.transport === "stdio" ? (
        <>
          <Field
            label={t("Command", "命令")}
            hint={t(
              "The program alone. Each argument has a line below.",
              "只填程序本身。每个参数在下面各占一行。",
            )}
          >
            <Input
              className="mono"
              placeholder="npx"
              value={server.command}
              onChange={set("command")}
            />
          </Field>
          <Words label={t("Arguments", "参数")} words={server.args} onChange={set("args")} />
          <Pairs label={t("Environment", "环境变量")} pairs={server.env} onChange={set("env")} />
          {list("passedEnv", t("Variables to pass on", "透传的变量"))}
          {optional("cwd", t("Working folder", "工作目录"))}
        </>
      ) : (
        <>
          <Field label="URL">
            <SecretInput
              secret={isSecretUrl}
              placeholder="https://example.com/mcp"
              value={server.url}
              onChange={set("url")}
            />
          </Field>
          <Pairs label={t("Headers", "请求头")} pairs={server.headers} onChange={set("headers")} />
          {has("envHeaders") && (
            <Pairs
              label={t("Headers read from variables", "取自变量的请求头")}
              pairs={server.envHeaders}
              onChange={set("envHeaders")}
            />
          )}
          {optional(
            "bearerEnv",
            t("Variable that holds the bearer token", "保存 Bearer 令牌的变量"),
          )}
        </>
      )}
      {has("timeout") && (
        <div className="row">
          {seconds("timeout", t("Timeout in seconds", "超时（秒）"))}
          {seconds("startupTimeout", t("Start-up timeout in seconds", "启动超时（秒）"))}
        </div>
      )}
      {list("autoApprove", t("Auto-approved tools", "自动批准的工具"))}
      {list("disabledTools", t("Tools that are switched off", "已关闭的工具"))}
    </>
  );
}

function Words({
  label,
  words,
  onChange,
}: {
  label: string;
  words: string[];
  onChange: (words: string[]) => void;
}) {
  // A flag names the argument that follows it.
  const isSecret = useSecrets(
    words.map((value, index) => ({ name: words[index - 1]?.match(/^-[^=]*$/)?.[0] ?? "", value })),
  );
  return (
    <Group label={label}>
      <Rows items={words} onChange={onChange} blank={() => ""} addLabel={t("Add", "添加")}>
        {(word, change, index) => (
          <SecretInput
            secret={isSecret(index)}
            aria-label={`${label} ${index + 1}`}
            value={word}
            onChange={change}
          />
        )}
      </Rows>
    </Group>
  );
}

function Pairs({
  label,
  pairs,
  onChange,
}: {
  label: string;
  pairs: Pair[];
  onChange: (pairs: Pair[]) => void;
}) {
  const isSecret = useSecrets(pairs);
  return (
    <Group label={label}>
      <Rows
        items={pairs}
        onChange={onChange}
        blank={() => ({ name: "", value: "" })}
        addLabel={t("Add", "添加")}
      >
        {(pair, change, index) => (
          <>
            <Input
              className="mono"
              aria-label={t("Name", "名称")}
              placeholder={t("Name", "名称")}
              value={pair.name}
              onChange={(name) => change({ ...pair, name })}
            />
            <SecretInput
              secret={isSecret(index)}
              aria-label={t("Value", "值")}
              placeholder={t("Value", "值")}
              value={pair.value}
              onChange={(value) => change({ ...pair, value })}
            />
          </>
        )}
      </Rows>
    </Group>
  );
}
