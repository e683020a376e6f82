import { Pencil, Trash2 } from "lucide-react";
import type { KeyStore, ProfileRow } from "../api/bindings";
import { propose } from "../changes/Proposal";
import { Button } from "../components/Button";
import { dotted } from "../lib/format";
import { t } from "../lib/i18n";

interface Props {
  row: ProfileRow;
  onOpen: (dialog: "edit" | "remove" | "test") => void;
}

export function ProfileCard({ row: { profile, keyStore }, onOpen }: Props) {
  return (
    <div className="card row" data-profile={profile.name}>
      <div className="grow">
        <div className="row">
          <strong className="clip">{profile.name}</strong>
          <span className="muted clip">{keyPlace(keyStore)}</span>
        </div>
        <div className="mono muted clip">{dotted(profile.baseUrl, profile.model)}</div>
      </div>
      <Button onClick={() => onOpen("test")}>{t("Test…", "测试…")}</Button>
      <Button
        onClick={() => void propose({ kind: "useProfile", profile: profile.name, clients: [] })}
      >
        {t("Use for all", "全部使用")}
      </Button>
      <Button icon={Pencil} label={t("Edit", "编辑")} onClick={() => onOpen("edit")} />
      <Button icon={Trash2} label={t("Remove", "删除")} onClick={() => onOpen("remove")} />
    </div>
  );
}

function keyPlace(keyStore: KeyStore | null) {
  switch (keyStore) {
    case "keychain":
      return t("key in the system keychain", "密钥在系统钥匙串中");
    case "file":
      return t("key in an owner-only file", "密钥在仅本人可读的文件中");
    case null:
      return t("no key", "无密钥");
  }
}
