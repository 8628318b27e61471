// The server's front page.
import { useState } from "preact/hooks";

import { useData } from "../data/loading";
import { type WorkloadEntry, type WorkloadSummary, useSource } from "../data/source";
import { count, date, duration, fixed } from "../format";
import { Card } from "../parts/card";
import { Empty } from "../parts/remarks";
import { useView } from "../view";

const PAGE = 30;

function SummaryCells({
  id,
  load,
}: {
  id: string;
  load: (id: string) => Promise<WorkloadSummary>;
}) {
  const { value, error } = useData(load, id);
  if (!value || "error" in value) {
    return (
      <td colSpan={5} class="aside wraps">
        {value?.error ?? error ?? "…"}
      </td>
    );
  }
  return (
    <>
      <td>{value.device}</td>
      <td class="number">{fixed(value.kernel_count, 0)}</td>
      <td class="number">{fixed(value.count, 0)}</td>
      <td class="number">{duration(value.total_ns)}</td>
      <td class="kernel">{value.top_kernel}</td>
    </>
  );
}

export function WorkloadsView({ workloads }: { workloads: WorkloadEntry[] }) {
  const view = useView();
  const { server } = useSource();
  const [text, setText] = useState("");
  const [limit, setLimit] = useState(PAGE);
  if (workloads.length === 0) {
    return (
      <Empty>
        There is no workload here yet. Record one with ridge profile or ridge trace, then reload.
      </Empty>
    );
  }
  const matching = workloads
    .filter(({ id }) => id.toLowerCase().includes(text.toLowerCase()))
    .sort((a, b) => (b.saved_at ?? 0) - (a.saved_at ?? 0));
  const finder = (
    <input
      aria-label="Find a workload"
      placeholder="Find a workload"
      onInput={(event) => setText(event.currentTarget.value)}
    />
  );
  return (
    <Card title={count(workloads.length, "workload")} tools={finder}>
      <div class="scrolls">
        <table>
          <thead>
            <tr>
              <th>Workload</th>
              <th>GPU</th>
              <th class="number">Kernels</th>
              <th class="number">Launches</th>
              <th class="number">Kernel time</th>
              <th>Top kernel</th>
              <th>Saved</th>
            </tr>
          </thead>
          <tbody>
            {matching.slice(0, limit).map(({ id, saved_at }) => (
              <tr key={id}>
                <td class="name">
                  <a href={view.href({ workload: id })}>{id}</a>
                </td>
                {server && <SummaryCells id={id} load={server.summary} />}
                <td class="aside">{saved_at !== undefined && date(saved_at)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {matching.length > limit && (
        <button class="more" onClick={() => setLimit(limit + PAGE)}>
          Show more
        </button>
      )}
    </Card>
  );
}
