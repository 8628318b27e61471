import { useLayoutEffect } from "preact/hooks";

import { useFocus } from "../../data/focus";
import { Loaded } from "../../data/loading";
import { ROOFLINE_BLOCK, blocksOf, useOutline } from "../../data/outline";
import { useSource } from "../../data/source";
import { NormalizationSwitch, useKeys } from "../../parts/controls";
import { Filters } from "../../parts/filters";
import { KernelChoice } from "../../parts/kernel_choice";
import { Empty } from "../../parts/remarks";
import { LEAVE_TAB, go, useView } from "../../view";
import { Block } from "./block";
import { RooflineCard } from "./roofline";
import { Summary } from "./summary";

export function KernelView() {
  const view = useView();
  const outline = useOutline();
  const { server } = useSource();
  const { focus, overview } = useFocus();
  const sections = [{ id: undefined, title: "Summary", collected: true }, ...blocksOf(outline)];
  const at = Math.max(
    0,
    sections.findIndex(({ id }) => id === view.number("block")),
  );
  const block = sections[at]?.id;
  // The focus is written out, so that a block need not wait to learn which is the top kernel.
  const opening = (id?: number) => ({
    ...LEAVE_TAB,
    block: id,
    focus: view.get("focus") ?? focus ?? undefined,
  });
  useKeys(({ key }) => {
    const next = sections[at + ({ "[": -1, "]": 1 }[key] ?? NaN)];
    if (next) go(opening(next.id));
  });
  useLayoutEffect(() => scrollTo(0, 0), [block]);

  const filters = <Filters outline={outline} />;
  return (
    <div class="with-sections">
      <nav aria-label="Blocks">
        {sections.map(({ id, title, collected }) => (
          <a
            key={id}
            href={view.href(opening(id))}
            class={collected ? undefined : "gap"}
            title={collected ? undefined : "Its counters were not recorded"}
            aria-current={id === block ? "page" : undefined}
          >
            <span class="id">{id}</span>
            {title}
          </a>
        ))}
      </nav>
      <div class="stack">
        <div class="controls">
          <KernelChoice overview={overview.value} withAll />
          <NormalizationSwitch />
        </div>
        {server && filters}
        {focus === null ? (
          <Loaded data={overview}>
            {({ kernels }) =>
              kernels.length === 0 && <Empty>The program launched no kernel.</Empty>
            }
          </Loaded>
        ) : block === undefined ? (
          <Summary focus={focus} selection={overview} />
        ) : (
          <div key={block} class="stack">
            {block === ROOFLINE_BLOCK && <RooflineCard focus={focus} />}
            <Block block={block} focus={focus} />
          </div>
        )}
        {!server && filters}
      </div>
    </div>
  );
}
