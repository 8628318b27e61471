// The source that asks `ridge serve`; docs/api.md describes the routes.
import { type Changes, type Role, type Side, FILTERS, View, serverParameterOf } from "../view";
import type { Code } from "../views/code/model";
import { ROOFLINE_BLOCK } from "./outline";
import type { Focus, Source } from "./source";

function sideParameters(side: Side, role: Role = "current"): Changes {
  const filters = FILTERS.map(
    (name) => [serverParameterOf(role, name), side.filters[name]] as const,
  );
  return { [serverParameterOf(role, "workload")]: side.workload, ...Object.fromEntries(filters) };
}

/** The selection narrowed to the focus, with no kernel worked out by itself. */
function focused(side: Side, focus: Focus): Changes {
  return { ...sideParameters(side), kernel_id: focus ?? side.filters.kernel_id, top: 0 };
}

/** The same, with its top kernels. */
const detailed = (side: Side, focus: Focus): Changes => ({
  ...focused(side, focus),
  top: focus === undefined ? side.top : 1,
});

export function connectToServer(): Source {
  const token = new URLSearchParams(location.search).get("token") ?? "";

  // Paths are relative, so that a proxy may put the server under a prefix.
  async function get<T>(route: string, parameters: Changes = {}): Promise<T> {
    const query = new View("").href(parameters).slice(1);
    const response = await fetch(`api/${route}?${query}`, {
      headers: { Authorization: `Bearer ${token}` },
    }).catch(() => {
      throw new Error("the server does not answer; is Ridge still running, and the tunnel up?");
    });
    const body: unknown = await response.json().catch(() => {
      throw new Error(`the server answered ${response.status} ${response.statusText}`);
    });
    if (!response.ok) throw new Error((body as { error: string }).error);
    return body as T;
  }

  // Beside a block, the overview only lists the kernels, so it waits and leaves the block the cores.
  let busy: Promise<unknown> = Promise.resolve();
  function getFirst<T>(route: string, parameters: Changes): Promise<T> {
    const answer = get<T>(route, parameters);
    busy = answer.catch(() => undefined);
    return answer;
  }

  return {
    defaults: {},
    workloads: () => get("workloads"),
    outline: (workload, gpu) => get("page/outline", { workload, gpu }),
    overview: (side, focus) => busy.then(() => get("page/overview", detailed(side, focus))),
    dispatches: (side, offset, count) =>
      get("page/dispatches", { ...detailed(side, undefined), offset, count }),
    metrics: (side, focus, block, normalization) =>
      getFirst("page/metrics", {
        // The roofline's tables are asked for as the roofline is, so that one report serves both.
        ...(block === ROOFLINE_BLOCK ? detailed : focused)(side, focus),
        block,
        normalization,
      }),
    inputs: (side, focus, { name, instance }, normalization) =>
      get("page/inputs", { ...focused(side, focus), metric: name, instance, normalization }),
    roofline: (side, focus, baseline) =>
      getFirst("page/roofline", {
        ...detailed(side, focus),
        ...(baseline && sideParameters(baseline, "baseline")),
      }),
    comparison: (baseline, current, block, normalization) =>
      get("page/comparison", {
        ...detailed(current, undefined),
        ...sideParameters(baseline, "baseline"),
        block,
        normalization,
      }),
    code: async (side, kernel) => (await get<[Code]>("page/code", detailed(side, kernel)))[0],
    timeline: (workload) => get("timeline/tracks", { workload }),
    window: (workload, { tracks, ...range }) =>
      get("timeline/window", { workload, ...range, tracks: tracks.join(",") }),
    event: (workload, track, row, time_ns) =>
      get("timeline/event", { workload, track, row, time_ns }),
    server: {
      tables: (side, focus, block, normalization) =>
        getFirst("page/metrics", { ...focused(side, focus), block, normalization }),
      summary: (workload) => get("summary", { workload }),
      history: (workload, kernel_id, match) => get("history", { workload, kernel_id, match }),
    },
  };
}
