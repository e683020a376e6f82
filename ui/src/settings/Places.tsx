import { open } from "@tauri-apps/plugin-dialog";
import { FolderOpen, X } from "lucide-react";
import { useState } from "react";
import type { Places as Added, ClientRow } from "../api/bindings";
import { run, useAction } from "../api/client";
import { Button } from "../components/Button";
import { Input, Select } from "../components/Form";
import { ProblemNote } from "../components/Note";
import { attempt } from "../components/Toasts";
import { t } from "../lib/i18n";

export function Places({ places, clients }: { places: Added; clients: ClientRow[] }) {
  const [path, setPath] = useState("");
  const [client, setClient] = useState("");
  const add = useAction("preferences.add_place");
  const kinds = clients.map(({ id, label }): [string, string] => [
    id,
    t(`A file for ${label}`, `${label} 的文件`),
  ]);
  return (
    <form
      className="stack"
      onSubmit={(event) => {
        event.preventDefault();
        add.mutate({ path, client: client || null }, { onSuccess: () => setPath("") });
      }}
    >
      {[...places.projects, ...places.files.map((file) => file.path)].map((added) => (
        <div key={added} className="row">
          <code className="grow wrap">{added}</code>
          <Button
            icon={X}
            label={t(`Stop looking at ${added}`, `不再查找 ${added}`)}
            onClick={() => attempt(run("preferences.remove_place", { path: added }))}
          />
        </div>
      ))}
      <div className="row">
        <Select
          aria-label={t("What to add", "添加的类型")}
          value={client}
          options={[["", t("A project folder", "项目文件夹")], ...kinds]}
          onChange={setClient}
        />
        <Input
          className="grow mono"
          aria-label={t("Path", "路径")}
          placeholder={t("Path", "路径")}
          value={path}
          onChange={setPath}
        />
        <Button
          icon={FolderOpen}
          label={t("Browse", "浏览")}
          onClick={() =>
            attempt(open({ directory: !client }).then((chosen) => setPath(chosen ?? path)))
          }
        />
        <Button type="submit" disabled={!path.trim()}>
          {t("Add", "添加")}
        </Button>
      </div>
      <ProblemNote problem={add.error} />
    </form>
  );
}
