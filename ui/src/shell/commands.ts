import type { Action } from "../api/bindings";
import { useCommand, useOverview } from "../api/client";
import { propose } from "../changes/Proposal";
import { checkAll } from "../health/checks";
import { trafficFilter } from "../lib/filters";
import { shortPath } from "../lib/format";
import { t } from "../lib/i18n";
import {
  openDoctor,
  openPlayground,
  openProject,
  openServer,
  openServersDialog,
  openTraffic,
  screen,
} from "../lib/navigation";
import { focusPane } from "../servers/openServer";
import { moreJobs } from "../servers/ServersDialogs";
import { folderName, sectionsOf } from "../servers/sections";
import { placeOf, serverTitle } from "../servers/sources";
import { SCREENS } from "./screens";

export interface PaletteCommand {
  label: string;
  /** What tells it from others with its label. May be empty. */
  place: string;
  run: () => void;
}

/** All that the palette offers, in the order that it is listed. */
export function usePaletteCommands() {
  const { data: overview } = useOverview();
  const profiles = useCommand("models.overview", {}).data?.profiles ?? [];
  const sets = useCommand("sets.list", {}).data ?? [];
  const commands: PaletteCommand[] = [];
  const add = (label: string, run: () => void, place = "") => commands.push({ label, place, run });
  const addChange = (label: string, action: Action) => add(label, () => void propose(action));

  for (const { id, name } of SCREENS) {
    add(t(`Go to ${name()}`, `前往${name()}`), () => screen.set(id));
  }
  add(t("Add a server", "添加服务器"), () => openServersDialog({ kind: "add" }));
  add(t("Import servers", "导入服务器"), () => openServersDialog({ kind: "import" }));
  add(t("Check all servers", "检查所有服务器"), () => {
    screen.set("servers");
    checkAll(overview?.servers ?? []);
  });
  addChange(t("Undo the last change", "撤销上一次更改"), { kind: "undo", change: null });
  addChange(t("Record every server", "记录所有服务器"), { kind: "record", id: null, on: true });
  addChange(t("Stop all recording", "停止所有记录"), { kind: "record", id: null, on: false });
  for (const { profile } of profiles) {
    const label = t(`Switch all clients to ${profile.name}`, `把所有客户端切换到 ${profile.name}`);
    addChange(label, { kind: "useProfile", profile: profile.name, clients: [] });
  }
  for (const [label, run] of moreJobs()) add(label, run);
  for (const { name, clients } of sets) {
    for (const { id, label } of clients) {
      const action: Action = { kind: "useSet", name, clients: [id], project: null };
      addChange(t(`Use the set ${name} in ${label}`, `在 ${label} 中使用组合 ${name}`), action);
    }
  }
  if (!overview) return commands;
  for (const { project, servers } of sectionsOf(overview, overview.servers)) {
    if (project) {
      const name = folderName(project);
      const place = shortPath(project, overview.home);
      add(t(`Project: ${name}`, `项目：${name}`), () => openProject(project), place);
    }
    for (const server of servers) {
      const [title, place] = [serverTitle(server), placeOf(overview, server)];
      const target = { kind: "entry", id: server.id } as const;
      const open = () => {
        openServer(server.id);
        focusPane();
      };
      add(t(`Server: ${title}`, `服务器：${title}`), open, place);
      add(t(`Playground: ${title}`, `调试台：${title}`), () => openPlayground(target), place);
      add(t(`Doctor: ${title}`, `诊断：${title}`), () => openDoctor(server.id), place);
      add(
        t(`Traffic: ${title}`, `流量：${title}`),
        () => openTraffic(trafficFilter(server)),
        place,
      );
    }
  }
  return commands;
}
