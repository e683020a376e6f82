import { Search } from "lucide-react";
import { Activity, Suspense, useEffect, useState, useSyncExternalStore } from "react";
import { useCommand } from "../api/client";
import { Proposal } from "../changes/Proposal";
import { Button } from "../components/Button";
import { Mark } from "../components/Mark";
import { Toasts } from "../components/Toasts";
import { InputsDialog } from "../inputs/InputsDialog";
import { setLanguage, t } from "../lib/i18n";
import { MODIFIER } from "../lib/keyboard";
import { type Screen, screen } from "../lib/navigation";
import { Editors } from "../servers/Editors";
import { Crash } from "./Crash";
import { rescueFocus } from "./focusRescue";
import { Palette } from "./Palette";
import { SCREENS } from "./screens";
import { useShortcuts } from "./shortcuts";
import "./shell.css";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

function onSystemTheme(changed: () => void) {
  systemDark.addEventListener("change", changed);
  return () => systemDark.removeEventListener("change", changed);
}

export function App() {
  const settings = useCommand("preferences.settings", {}, { topics: ["files"] });
  const isDark = useSyncExternalStore(onSystemTheme, () => systemDark.matches);
  const systemTheme = isDark ? "dark" : "light";
  document.documentElement.dataset.theme = settings.data?.theme ?? systemTheme;
  if (!settings.isFetched) return null;
  const language = setLanguage(settings.data?.language ?? null);
  return <Shell key={language} />;
}

function Shell() {
  const current = screen.useValue();
  const [visited, setVisited] = useState<Screen[]>([]);
  const [isPaletteOpen, setPaletteOpen] = useState(false);
  if (!visited.includes(current)) setVisited([...visited, current]);

  const sessions = useCommand("playground.sessions", {}, { topics: ["playground"] }).data;
  const isAsked =
    current !== "playground" && sessions?.some(({ questions }) => questions.length > 0);
  useShortcuts(() => setPaletteOpen(true));
  useEffect(rescueFocus, []);

  return (
    <div className="shell">
      <nav className="sidebar" aria-label={t("Screens", "页面")}>
        {SCREENS.map(({ id, icon: Icon, name }, index) => (
          <button
            key={id}
            type="button"
            data-screen={id}
            aria-current={id === current ? "page" : undefined}
            title={`${MODIFIER}${index + 1}`}
            onClick={() => screen.set(id)}
          >
            <Icon />
            {name()}
          </button>
        ))}
        <button type="button" title={`${MODIFIER}K`} onClick={() => setPaletteOpen(true)}>
          <Search />
          {t("Commands", "命令")}
        </button>
      </nav>
      <main className="pane">
        {isAsked && (
          <div className="toolbar" role="alert">
            <Mark tone="warn">
              {t(
                "A server in the playground is waiting for your answer.",
                "调试台中有服务器正在等待你的回答。",
              )}
            </Mark>
            <Button onClick={() => screen.set("playground")}>{t("Answer it", "去回答")}</Button>
          </div>
        )}
        {SCREENS.filter(({ id }) => visited.includes(id)).map(({ id, View }) => (
          <Activity key={id} mode={id === current ? "visible" : "hidden"}>
            <div className="pane">
              <Crash>
                <Suspense>
                  <View />
                </Suspense>
              </Crash>
            </div>
          </Activity>
        ))}
      </main>
      {isPaletteOpen && <Palette onClose={() => setPaletteOpen(false)} />}
      <Editors />
      <Proposal />
      <InputsDialog />
      <Toasts />
    </div>
  );
}
