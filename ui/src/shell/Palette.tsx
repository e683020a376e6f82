import { type KeyboardEvent, useState } from "react";
import { useCommand, useOverview } from "../api/client";
import { propose } from "../changes/Proposal";
import { Dialog } from "../components/Dialog";
import { Input } from "../components/Form";
import type { MenuItem } from "../components/Menu";
import { t } from "../lib/i18n";
import { openPlayground, openTraffic, screen, trafficFilter } from "../lib/navigation";
import { checkServers } from "../servers/health";
import { SCREENS } from "./screens";

const SHOWN = 10;

function useCommands(): MenuItem[] {
  const servers = useOverview().data?.servers ?? [];
  const profiles = useCommand("models", {}).data?.profiles ?? [];
  const checkAll = () => {
    screen.set("servers");
    checkServers(servers.filter((server) => server.enabled));
  };
  return [
    ...SCREENS.map(
      ({ id, name }): MenuItem => [t(`Go to ${name()}`, `前往${name()}`), () => screen.set(id)],
    ),
    [t("Check all servers", "检查所有服务器"), checkAll],
    [
      t("Undo the last change", "撤销上一次更改"),
      () => void propose({ kind: "undo", change: null }),
    ],
    [
      t("Record every server", "记录所有服务器"),
      () => void propose({ kind: "record", id: null, on: true }),
    ],
    [
      t("Stop all recording", "停止所有记录"),
      () => void propose({ kind: "record", id: null, on: false }),
    ],
    ...profiles.map(
      ({ profile: { name } }): MenuItem => [
        t(`Switch all clients to ${name}`, `把所有客户端切换到 ${name}`),
        () => void propose({ kind: "useProfile", profile: name, clients: [] }),
      ],
    ),
    ...servers.flatMap((server): MenuItem[] => [
      [
        t(`Playground: ${server.address}`, `调试台：${server.address}`),
        () => openPlayground({ kind: "entry", id: server.id }),
      ],
      [
        t(`Traffic: ${server.address}`, `流量：${server.address}`),
        () => openTraffic(trafficFilter(server)),
      ],
    ]),
  ];
}

export function Palette({ onClose }: { onClose: () => void }) {
  const [query, setQuery] = useState("");
  const [active, setActive] = useState(0);
  const words = query.toLowerCase().split(" ");
  const matching = useCommands()
    .filter(([label]) => words.every((word) => label.toLowerCase().includes(word)))
    .slice(0, SHOWN);
  const choose = (item: MenuItem | undefined) => {
    onClose();
    item?.[1]();
  };
  const move = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    setActive((active + step + matching.length) % matching.length);
  };
  const type = (text: string) => {
    setQuery(text);
    setActive(0);
  };
  return (
    <Dialog
      title={t("Commands", "命令")}
      onClose={onClose}
      submit={{
        label: t("Run", "执行"),
        run: () => choose(matching[active]),
        disabled: matching.length === 0,
      }}
    >
      <Input
        aria-label={t("Find a command", "查找命令")}
        placeholder={t("A screen, a server or a profile", "页面、服务器或配置")}
        value={query}
        onChange={type}
        onKeyDown={move}
      />
      <div className="palette">
        {matching.map((item, index) => (
          <button
            key={item[0]}
            type="button"
            className="item clip"
            aria-current={index === active}
            onClick={() => choose(item)}
          >
            {item[0]}
          </button>
        ))}
        {matching.length === 0 && (
          <p className="muted">{t("No command matches.", "没有匹配的命令。")}</p>
        )}
      </div>
    </Dialog>
  );
}
