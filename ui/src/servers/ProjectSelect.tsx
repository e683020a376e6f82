import type { ComponentProps } from "react";
import type { Overview, ServerRow } from "../api/bindings";
import { Select } from "../components/Form";
import { shortPath } from "../lib/format";
import { t } from "../lib/i18n";
import { EVERYWHERE, NO_PROJECT, narrowing } from "../lib/navigation";
import { folderName, inListOrder } from "./sections";

/** The name comes first, since typing in a list goes by the start. */
function projectOptions({ home }: Overview, folders: string[]) {
  return folders.map((folder): [string, string] => [
    folder,
    `${folderName(folder)} · ${shortPath(folder, home)}`,
  ]);
}

interface Props extends Pick<ComponentProps<"select">, "aria-label" | "className"> {
  overview: Overview;
  folders: string[];
  value: string | null;
  onChange: (project: string | null) => void;
}

/** One project, or none. */
export function ProjectSelect({ overview, folders, value, onChange, ...rest }: Props) {
  return (
    <Select
      value={value ?? NO_PROJECT}
      options={[
        [NO_PROJECT, t("None: for every folder", "无：适用于所有文件夹")],
        ...projectOptions(overview, folders),
      ]}
      onChange={(chosen) => onChange(chosen === NO_PROJECT ? null : chosen)}
      {...rest}
    />
  );
}

/** A project without a server of its own can still have some of the user's switched off. */
function foldersOf({ projects, servers }: Overview) {
  const known = projects.filter(({ hidden }) => !hidden).map(({ folder }) => folder);
  return inListOrder(projects, [...known, ...servers.flatMap(({ project }) => project ?? [])]);
}

/** What the Servers screen and the Doctor are narrowed to. A project may have gone meanwhile. */
export function useNarrowing(overview: Overview | undefined) {
  const all = overview?.servers ?? [];
  const wanted = narrowing.useValue();
  const isIn = ({ project }: Pick<ServerRow, "project">) => (project ?? NO_PROJECT) === wanted;
  const folders = overview ? foldersOf(overview) : [];
  const holds = wanted === NO_PROJECT ? folders.length > 0 : folders.includes(wanted);
  if (!holds) return { value: EVERYWHERE, project: null, servers: all, includes: () => true };
  const project = wanted === NO_PROJECT ? null : wanted;
  return { value: wanted, project, servers: all.filter(isIn), includes: isIn };
}

export function NarrowingSelect({ overview }: { overview: Overview }) {
  const { value } = useNarrowing(overview);
  const folders = foldersOf(overview);
  if (folders.length === 0) return null;
  return (
    <Select
      className={value === EVERYWHERE ? "narrowing" : "narrowing in-use"}
      aria-label={t("Narrow to a project", "限定到某个项目")}
      value={value}
      options={[
        [EVERYWHERE, t("Everywhere", "所有位置")],
        [NO_PROJECT, t("Outside projects", "项目之外")],
        ...projectOptions(overview, folders),
      ]}
      onChange={narrowing.set}
    />
  );
}
