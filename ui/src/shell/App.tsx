import { Search } from "lucide-react";
import { Activity, Suspense, useEffect, useState, useSyncExternalStore } from "react";
import { useCommand } from "../api/client";
import { Proposal } from "../changes/Proposal";
import { Toasts } from "../components/Toasts";
import { setLanguage, t } from "../lib/i18n";
import { MODIFIER } from "../lib/keyboard";
import { type Screen, screen } from "../lib/navigation";
import { Crash } from "./Crash";
import { Palette } from "./Palette";
import { SCREENS } from "./screens";
import "./shell.css";

const systemDark = matchMedia("(prefers-color-scheme: dark)");

function onSystemTheme(changed: () => void) {
  systemDark.addEventListener("change", changed);
  return () => systemDark.removeEventListener("change", changed);
}

export function App() {
  const settings = useCommand("settings", {}, { topic: "files" });
  const isDark = useSyncExternalStore(onSystemTheme, () => systemDark.matches);
  document.documentElement.dataset.theme = settings.data?.theme ?? (isDark ? "dark" : "light");
  return settings.isFetched && <Frame key={setLanguage(settings.data?.language ?? null)} />;
}

function Frame() {
  const current = screen.useValue();
  const [visited, setVisited] = useState<Screen[]>([]);
  const [searching, setSearching] = useState(false);
  if (!visited.includes(current)) setVisited([...visited, current]);

  useEffect(() => {
    const shortcut = (event: KeyboardEvent) => {
      if (!(event.ctrlKey || event.metaKey) || document.querySelector("dialog[open]")) return;
      const numbered = SCREENS[Number(event.key) - 1];
      if (numbered) screen.set(numbered.id);
      else if (event.key === "k") setSearching(true);
      else if (event.key === "f")
        [...document.querySelectorAll<HTMLElement>("main [data-search]")]
          .find((input) => input.offsetParent)
          ?.focus();
      else return;
      event.preventDefault();
    };
    document.addEventListener("keydown", shortcut);
    return () => document.removeEventListener("keydown", shortcut);
  }, []);

  return (
    <div className="frame">
      <nav className="sidebar" aria-label={t("Screens", "页面")}>
        {SCREENS.map(({ id, icon: Icon, name }, index) => (
          <button
            key={id}
            type="button"
            data-screen={id}
            aria-current={id === current && "page"}
            title={`${MODIFIER}${index + 1}`}
            onClick={() => screen.set(id)}
          >
            <Icon />
            {name()}
          </button>
        ))}
        <button type="button" title={`${MODIFIER}K`} onClick={() => setSearching(true)}>
          <Search />
          {t("Commands", "命令")}
        </button>
      </nav>
      <main className="pane">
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
      {searching && <Palette onClose={() => setSearching(false)} />}
      <Proposal />
      <Toasts />
    </div>
  );
}
