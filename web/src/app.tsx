import type { FunctionComponent } from "preact";
import { useEffect, useLayoutEffect, useMemo, useState } from "preact/hooks";

import { Loaded, useData } from "./data/loading";
import { NO_OUTLINE, OutlineContext } from "./data/outline";
import { type WorkloadEntry, useSource } from "./data/source";
import { Explanation } from "./parts/explanation";
import { Header, type Tab } from "./parts/header";
import { View, ViewContext, useHash, useView } from "./view";
import { CodeView } from "./views/code/code";
import { CompareView } from "./views/compare/compare";
import { HistoryView } from "./views/history";
import { KernelView } from "./views/kernel/kernel";
import { OverviewView } from "./views/overview/overview";
import { TimelineView } from "./views/timeline/timeline";
import { WorkloadsView } from "./views/workloads";

const TABS: (Tab & { Body: FunctionComponent<{ workloads: WorkloadEntry[] }> })[] = [
  { id: "overview", title: "Overview", Body: OverviewView },
  { id: "kernel", title: "Kernel", Body: KernelView },
  { id: "compare", title: "Compare", Body: CompareView },
  { id: "timeline", title: "Timeline", Body: TimelineView },
  { id: "code", title: "Source", Body: CodeView },
  { id: "history", title: "History", Body: HistoryView, needsServer: true },
];

/** The theme that the address asks for, or else the system's. */
function useTheme(asked: string | undefined): string {
  const [system] = useState(() => matchMedia("(prefers-color-scheme: dark)"));
  const [isDark, setIsDark] = useState(system.matches);
  useEffect(() => {
    system.onchange = () => setIsDark(system.matches);
  }, [system]);
  const theme = asked ?? (isDark ? "dark" : "light");
  // Set before the children draw, as the timeline reads its colours from the style sheet.
  document.documentElement.dataset.theme = theme;
  return theme;
}

function WorkloadPage({ workloads }: { workloads: WorkloadEntry[] }) {
  const source = useSource();
  const view = useView();
  const { workload, filters } = view.side();
  // A workload may span GPUs of several kinds, each with tables of its own.
  const outline = useData(source.outline, workload, filters.gpu ?? []);
  const tabs = TABS.filter((tab) => source.server ?? !tab.needsServer);
  const tab = tabs.find(({ id }) => id === view.get("tab")) ?? tabs[0];
  const body = tab && <tab.Body workloads={workloads} />;
  useLayoutEffect(() => {
    document.title = `${workload} · Ridge`;
    scrollTo(0, 0);
  }, [workload, tab]);
  return (
    <OutlineContext.Provider value={outline.value ?? NO_OUTLINE}>
      <Header workloads={workloads} tabs={tabs} current={tab} />
      <div class="frame">
        <main>
          {/* A long trace, or one that is still empty, is drawn before its workload is read. */}
          {tab?.id === "timeline" ? body : <Loaded data={outline}>{() => body}</Loaded>}
        </main>
        <Explanation />
      </div>
    </OutlineContext.Provider>
  );
}

export function App() {
  const source = useSource();
  const hash = useHash();
  const workloads = useData(source.workloads);
  const theme = useTheme(new View(hash).get("theme"));
  const only = workloads.value?.length === 1 ? workloads.value[0]?.id : undefined;
  const view = useMemo(
    () => new View(hash, { theme, workload: only, ...source.defaults }),
    [hash, theme, only, source],
  );
  const workload = view.get("workload");
  return (
    <ViewContext.Provider value={view}>
      {workload === undefined ? (
        <>
          <Header workloads={[]} tabs={[]} />
          <div class="frame">
            <main>
              <Loaded data={workloads}>{(list) => <WorkloadsView workloads={list} />}</Loaded>
            </main>
          </div>
        </>
      ) : (
        <WorkloadPage key={workload} workloads={workloads.value ?? [{ id: workload }]} />
      )}
    </ViewContext.Provider>
  );
}
