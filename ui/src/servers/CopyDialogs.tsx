import { useState } from "react";
import type { Overview, ServerRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Dialog } from "../components/Dialog";
import { Checkbox, Field, Group, Input, TextArea } from "../components/Form";
import { t } from "../lib/i18n";
import { groupBy, toggled } from "../lib/lists";
import { kindName, placeOf, realSources } from "./sources";

interface Props {
  overview: Overview;
  onClose: () => void;
}

export function CopyDialog({ overview, server, onClose }: Props & { server: ServerRow }) {
  const [sources, setSources] = useState<string[]>([]);
  const [name, setName] = useState(server.name);
  const review = async () => {
    const applied = await propose({ kind: "copy", id: server.id, sources, name });
    if (applied) onClose();
  };
  return (
    <Dialog
      title={t(`Copy ${server.name}`, `复制 ${server.name}`)}
      onClose={onClose}
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: sources.length === 0,
      }}
    >
      <Field label={t("Name", "名称")}>
        <Input value={name} onChange={setName} />
      </Field>
      <Destinations overview={overview} chosen={sources} onChange={setSources} />
    </Dialog>
  );
}

export function ImportDialog({ overview, onClose }: Props) {
  const [sources, setSources] = useState<string[]>([]);
  const [text, setText] = useState("");
  const [name, setName] = useState("");
  const review = async () => {
    const applied = await propose({ kind: "import", sources, text, name: name.trim() || null });
    if (applied) onClose();
  };
  const hint = t(
    "Any client's JSON or TOML, an “mcp add” line, a command or a URL.",
    "任意客户端的 JSON 或 TOML、一行“mcp add”命令、一条命令或一个 URL。",
  );
  return (
    <Dialog
      title={t("Import servers", "导入服务器")}
      onClose={onClose}
      submit={{
        label: t("Review the change", "查看更改"),
        run: review,
        disabled: sources.length === 0 || !text.trim(),
      }}
    >
      <Field label={t("Paste from a README", "粘贴 README 中的内容")} hint={hint}>
        <TextArea className="mono" rows={8} value={text} onChange={setText} />
      </Field>
      <Field label={t("Name", "名称")}>
        <Input placeholder={t("Taken from the text", "取自文本")} value={name} onChange={setName} />
      </Field>
      <Destinations overview={overview} chosen={sources} onChange={setSources} />
    </Dialog>
  );
}

function Destinations({
  overview,
  chosen,
  onChange,
}: {
  overview: Overview;
  chosen: string[];
  onChange: (chosen: string[]) => void;
}) {
  return (
    <>
      {groupBy(realSources(overview), (source) => placeOf(overview, source) ?? "")
        .sort(([first], [second]) => first.localeCompare(second))
        .map(([place, sources]) => (
          <Group
            key={place}
            label={place ? t(`Into ${place}`, `目标：${place}`) : t("Into", "目标")}
          >
            <div className="destinations">
              {sources.map((source) => (
                <Checkbox
                  key={source.id}
                  checked={chosen.includes(source.id)}
                  onChange={() => onChange(toggled(chosen, source.id))}
                >
                  <span className="clip">{kindName(overview, source)}</span>
                </Checkbox>
              ))}
            </div>
          </Group>
        ))}
    </>
  );
}
