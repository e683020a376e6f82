import { useState } from "react";
import type { ConnectOptions, Overview, Target } from "../api/bindings";
import { REVISIONS } from "../api/bindings";
import { Confirm } from "../components/Dialog";
import { Field, Input, Select } from "../components/Form";
import { dotted } from "../lib/format";
import { t } from "../lib/i18n";
import { PathPicker } from "../servers/PathPicker";
import { ProjectSelect } from "../servers/ProjectSelect";
import { BLANK_SERVER, ServerFields } from "../servers/ServerFields";
import { inSectionOrder, projectsOf } from "../servers/sections";
import { scopeLabel, serverTitle } from "../servers/sources";
import { SpeechSelect, speechHint } from "./Speech";
import { DEFAULT_OPTIONS } from "./sessions";
import { TypedInServers } from "./TypedInServers";

interface Props {
  overview: Overview;
  onConnect: (target: Target, options: ConnectOptions) => void;
  onClose: () => void;
}

export function ConnectDialog({ overview, onConnect, onClose }: Props) {
  const all = inSectionOrder(overview);
  const [project, setProject] = useState(all[0]?.project ?? null);
  const [id, setId] = useState(all[0]?.id ?? "");
  const servers = all.filter((row) => row.project === project);
  const folders = projectsOf(overview, all);
  const moveTo = (next: string | null) => {
    setProject(next);
    setId(all.find((row) => row.project === next)?.id ?? "");
  };
  const [server, setServer] = useState(BLANK_SERVER);
  const [revision, setRevision] = useState("");
  const [fullProtocol, setFullProtocol] = useState(false);
  const [watch, setWatch] = useState("");
  const isLocal = (servers.find((row) => row.id === id) ?? server).transport === "stdio";
  const clientId = servers.find((row) => row.id === id)?.client;
  const client = overview.clients.find((known) => known.id === clientId)?.label;
  const options = {
    ...DEFAULT_OPTIONS,
    revision: revision || null,
    fullProtocol,
    watch: (isLocal && watch.trim()) || null,
  };
  const usualRevision =
    client && !fullProtocol
      ? t("The client's", "客户端所用的版本")
      : t("The newest that works", "可用的最新版本");
  const connect = () => onConnect(id ? { kind: "entry", id } : { kind: "direct", server }, options);
  return (
    <Confirm
      title={t("Connect to a server", "连接服务器")}
      label={t("Connect", "连接")}
      onConfirm={connect}
      onClose={onClose}
    >
      {folders.length > 0 && (
        <Field label={t("Project", "项目")}>
          <ProjectSelect overview={overview} folders={folders} value={project} onChange={moveTo} />
        </Field>
      )}
      <div className="row">
        <Field label={t("Server", "服务器")} grow>
          <Select
            value={id}
            options={[
              ...servers.map((row): [string, string] => [
                row.id,
                dotted(serverTitle(row), scopeLabel(overview, row)),
              ]),
              ["", t("Type one in…", "手动输入…")],
            ]}
            onChange={setId}
          />
        </Field>
        <Field label={t("Revision", "协议版本")}>
          <Select
            value={revision}
            options={[
              ["", usualRevision],
              ...[...REVISIONS].reverse().map((name): [string, string] => [name, name]),
            ]}
            onChange={setRevision}
          />
        </Field>
      </div>
      {client && (
        <Field label={t("Speak as", "通信方式")} hint={speechHint(client, fullProtocol)}>
          <SpeechSelect client={client} fullProtocol={fullProtocol} onChange={setFullProtocol} />
        </Field>
      )}
      {!id && (
        <ServerFields
          client={{ fields: ["cwd", "timeout"], transports: ["stdio", "http", "sse"] }}
          server={server}
          onChange={setServer}
        />
      )}
      {isLocal && (
        <Field label={t("Restart it when this changes", "此处变化时重启它")}>
          <div className="row">
            <Input
              className="mono grow"
              placeholder={t("A file or a folder, if any", "文件或文件夹，可不填")}
              value={watch}
              onChange={setWatch}
            />
            <PathPicker kind="either" value={watch} onChange={setWatch} />
          </div>
        </Field>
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
