import { type WorkloadEntry, useSource } from "../data/source";
import { LEAVE_TAB, LEAVE_WORKLOAD, View, go, useView } from "../view";
import { Select, useKeys } from "./controls";
import { Search } from "./search";

export interface Tab {
  id: string;
  title: string;
  needsServer?: boolean;
}

export const workloadChoices = (workloads: WorkloadEntry[]) =>
  workloads.map(({ id }) => ({ value: id, label: id }));

interface HeaderProps {
  workloads: WorkloadEntry[];
  tabs: Tab[];
  current?: Tab;
}

export function Header({ workloads, tabs, current }: HeaderProps) {
  const view = useView();
  const theme = view.get("theme");
  const other = theme === "dark" ? "light" : "dark";
  const home = new View("").href({ theme: view.all("theme") });
  useKeys(({ key }) => {
    const tab = tabs[Number(key) - 1];
    if (tab) go({ ...LEAVE_TAB, tab: tab.id });
  });
  return (
    <header class="top">
      <a class="brand" href={home} title={useSource().server && "All workloads"}>
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <path d="M2 20 12 6h10v14z" />
        </svg>
        Ridge
      </a>
      {workloads.length > 1 && (
        <Select
          label="Workload"
          choices={workloadChoices(workloads)}
          chosen={view.side().workload}
          onChange={(workload) => go({ ...LEAVE_WORKLOAD, workload })}
        />
      )}
      <nav aria-label="Views">
        {tabs.map((tab, index) => (
          <a
            key={tab.id}
            href={view.href({ ...LEAVE_TAB, tab: tab.id })}
            title={`Key: ${index + 1}`}
            aria-current={tab === current ? "page" : undefined}
          >
            {tab.title}
          </a>
        ))}
      </nav>
      {current && <Search />}
      <button
        class="quiet"
        aria-label={`Use the ${other} theme`}
        title={`Use the ${other} theme`}
        onClick={() => go({ theme: other })}
      >
        <svg viewBox="0 0 24 24" aria-hidden="true">
          <circle cx="12" cy="12" r="8" fill="none" stroke="currentColor" stroke-width="2" />
          <path d="M12 4a8 8 0 0 1 0 16z" fill="currentColor" />
        </svg>
      </button>
    </header>
  );
}
