import { Bug } from "lucide-react";
import { Component, type ReactNode } from "react";
import { Button } from "../components/Button";
import { Empty } from "../components/Layout";
import { t } from "../lib/i18n";

/** Keeps a fault in one screen from blanking the window. */
export class Crash extends Component<{ children: ReactNode }, { fault: string | null }> {
  override state = { fault: null };

  static getDerivedStateFromError(error: unknown) {
    return { fault: String(error) };
  }

  override render() {
    if (this.state.fault === null) return this.props.children;
    return (
      <Empty icon={Bug} title={t("This screen ran into a fault", "此页面出错了")}>
        <pre>{this.state.fault}</pre>
        <Button onClick={() => this.setState({ fault: null })}>
          {t("Start it again", "重新打开")}
        </Button>
      </Empty>
    );
  }
}
