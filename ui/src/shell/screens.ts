import {
  Activity,
  Cpu,
  FlaskConical,
  History,
  type LucideIcon,
  Server,
  Settings,
  Stethoscope,
} from "lucide-react";
import { type ComponentType, lazy } from "react";
import { t } from "../lib/i18n";
import type { Screen } from "../lib/navigation";
import { ServersScreen } from "../servers/ServersScreen";

interface Entry {
  id: Screen;
  icon: LucideIcon;
  name: () => string;
  View: ComponentType;
}

/** In the order of the sidebar and of the number shortcuts. Only the first is loaded at start. */
export const SCREENS: Entry[] = [
  { id: "servers", icon: Server, name: () => t("Servers", "服务器"), View: ServersScreen },
  {
    id: "playground",
    icon: FlaskConical,
    name: () => t("Playground", "调试台"),
    View: lazy(() => import("../playground/PlaygroundScreen")),
  },
  {
    id: "traffic",
    icon: Activity,
    name: () => t("Traffic", "流量"),
    View: lazy(() => import("../traffic/TrafficScreen")),
  },
  {
    id: "models",
    icon: Cpu,
    name: () => t("Models", "模型"),
    View: lazy(() => import("../models/ModelsScreen")),
  },
  {
    id: "doctor",
    icon: Stethoscope,
    name: () => t("Doctor", "诊断"),
    View: lazy(() => import("../doctor/DoctorScreen")),
  },
  {
    id: "history",
    icon: History,
    name: () => t("History", "历史"),
    View: lazy(() => import("../history/HistoryScreen")),
  },
  {
    id: "settings",
    icon: Settings,
    name: () => t("Settings", "设置"),
    View: lazy(() => import("../settings/SettingsScreen")),
  },
];
