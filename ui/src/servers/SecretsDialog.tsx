import { useState } from "react";
import type { Overview, SecretPlace, SecretRow, SpotKind } from "../api/bindings";
import { useCommand } from "../api/client";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Dialog } from "../components/Dialog";
import { Checkbox, Field, Input, SecretInput } from "../components/Form";
import { Mark } from "../components/Mark";
import { Note, ProblemNote } from "../components/Note";
import { checkAll, useRunningChecks } from "../health/checks";
import { useHealths } from "../health/queries";
import { serverLook } from "../health/status";
import { dotted } from "../lib/format";
import { count, say, t } from "../lib/i18n";
import { inert } from "../lib/inert";

interface Props {
  overview: Overview;
  onClose: () => void;
}

const FEW_SECRETS = 4;

export function SecretsDialog({ overview, onClose }: Props) {
  const { data, error } = useCommand("secrets.list", {}, { topics: ["files"], gcTime: 0 });
  const secrets = data?.secrets;
  const [filter, setFilter] = useState("");
  const [replacing, setReplacing] = useState<SecretRow | null>(null);
  const matches = ({ address, name }: SecretPlace) =>
    `${address} ${name}`.toLowerCase().includes(filter.trim().toLowerCase());
  const shown = secrets?.filter(({ places }) => places.some(matches));
  return (
    <>
      <Dialog
        title={t("Where your secrets are used", "密钥的使用之处")}
        onClose={onClose}
        focus="footer button"
      >
        <ProblemNote problem={error} />
        {data?.notes.map((note) => (
          <Note key={note.en} severity="warning">
            {say(note)}
          </Note>
        ))}
        {!secrets && !error && <Mark tone="busy">{t("Reading the files…", "正在读取文件…")}</Mark>}
        {secrets && secrets.length > FEW_SECRETS && (
          <Input
            aria-label={t("Filter secrets", "筛选密钥")}
            placeholder={t("A server or a variable", "服务器或变量")}
            value={filter}
            onChange={setFilter}
          />
        )}
        {shown?.length === 0 && (
          <p className="muted">{t("No secret was found.", "没有找到密钥。")}</p>
        )}
        {shown?.map((secret) => (
          <section
            key={`${secret.places[0]?.id} ${secret.places[0]?.name}`}
            className="card stack tight"
          >
            <div className="row">
              <strong className="mono clip">{inert(titleOf(secret))}</strong>
              <span className="muted grow">
                {count(secret.places.length, "{n} place", "{n} places", "{n} 处")}
              </span>
              <Button
                aria-label={t(`Replace ${titleOf(secret)}`, `替换 ${titleOf(secret)}`)}
                onClick={() => setReplacing(secret)}
              >
                {t("Replace…", "替换…")}
              </Button>
            </div>
            <Places places={secret.places} />
          </section>
        ))}
      </Dialog>
      {replacing && (
        <ReplaceDialog overview={overview} secret={replacing} onClose={() => setReplacing(null)} />
      )}
    </>
  );
}

/** A variable's name says best what a secret is. */
function titleOf({ places }: SecretRow) {
  return (places.find(({ kind }) => kind === "variable") ?? places[0])?.name ?? "";
}

function ReplaceDialog({ overview, secret, onClose }: Props & { secret: SecretRow }) {
  const { places } = secret;
  const [value, setValue] = useState("");
  const [inSharedFiles, setInSharedFiles] = useState(false);
  const review = async () => {
    const [place] = places;
    if (!place) return;
    const { id, name } = place;
    if (!(await propose({ kind: "replaceSecret", id, name, value, inSharedFiles }))) return;
    const replaced = places.filter(
      ({ writable, shared }) => writable && (inSharedFiles || !shared),
    );
    checkAll(overview.servers.filter((server) => replaced.some((it) => it.id === server.id)));
    onClose();
  };
  return (
    <Dialog
      title={t(`Replace ${titleOf(secret)}`, `替换 ${titleOf(secret)}`)}
      onClose={onClose}
      hasUnsaved={value !== ""}
      submit={{ label: t("Review the change", "查看更改"), run: review, disabled: !value.trim() }}
    >
      <Field
        label={t("New value", "新值")}
        hint={t(
          "The servers that are on are checked afterwards.",
          "之后会检查其中已开启的服务器。",
        )}
      >
        <SecretInput value={value} onChange={setValue} />
      </Field>
      {places.some(({ shared }) => shared) && (
        <Checkbox checked={inSharedFiles} onChange={setInSharedFiles}>
          {t(
            "Also in a project's shared files, which may be committed",
            "也写入项目的共享文件（它们可能会被提交）",
          )}
        </Checkbox>
      )}
      <Places places={places} />
    </Dialog>
  );
}

function Places({ places }: { places: SecretPlace[] }) {
  const { healths } = useHealths();
  const running = useRunningChecks();
  const kinds: Record<SpotKind, string> = {
    variable: t("variable", "变量"),
    argument: t("argument", "参数"),
    header: t("header", "请求头"),
    address: t("address", "地址"),
    setting: t("setting", "设置"),
    key: t("gateway", "网关"),
  };
  return places.map(({ id, address, name, kind, file, setAside, shared, writable }) => {
    const { tone, label } = serverLook(healths.get(id), running.has(id));
    const how = dotted(
      `${kinds[kind]} ${name}`,
      setAside && t("set aside", "已暂存"),
      shared && t("shared file", "共享文件"),
      !writable && t("not your file", "不是你的文件"),
    );
    return (
      <div key={`${id} ${kind} ${name}`} className="row secret-place" title={file ?? undefined}>
        <code className="clip">{inert(address)}</code>
        <span className="muted grow clip">{inert(how)}</span>
        {file !== null && <Mark tone={tone}>{label}</Mark>}
      </div>
    );
  });
}
