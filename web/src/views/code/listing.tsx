// Source lines beside instructions. Choosing either marks its partners.
import { useMemo } from "preact/hooks";

import { count, fixed, percent, words } from "../../format";
import { amend } from "../../view";
import { type CodeFunction, type Instruction, placeOf, suspectsOf } from "./model";
import { Pane } from "./pane";

/** A source line, or without a `place` the name of a file. */
interface SourceRow {
  text: string;
  line?: number;
  place?: string;
  /** Its instructions. */
  indices: number[];
}

function sourceRows({ listing: { files, instructions } }: CodeFunction): SourceRow[] {
  const lines = files.map(
    (file) =>
      new Map(file.lines?.map(({ line, text }) => [line, { text, indices: [] as number[] }])),
  );
  instructions.forEach(({ file = -1, line = 0 }, index) => {
    if (!lines[file]?.has(line)) lines[file]?.set(line, { text: "", indices: [] });
    lines[file]?.get(line)?.indices.push(index);
  });
  return files.flatMap(({ path }, file) => [
    { text: path, indices: [] },
    ...[...(lines[file] ?? [])]
      .sort(([a], [b]) => a - b)
      .map(([line, row]) => ({ ...row, line, place: placeOf({ file, line }) })),
  ]);
}

function Samples({ cost, total, title }: { cost: number; total?: number; title?: string }) {
  if (!total) return null;
  const share = (100 * cost) / total;
  return (
    <span class="samples" title={title} style={{ "--share": `${share}%` }}>
      {cost > 0 && percent(share)}
    </span>
  );
}

export function statesText({ samples, states = {} }: Instruction): string | undefined {
  const parts = Object.entries(states as Record<string, number>)
    .sort(([, a], [, b]) => b - a)
    .map(([state, times]) => `${words(state)} ${fixed(times, 0)}`);
  return samples
    ? [`${count(samples, "sample")} at this instruction`, ...parts].join(" · ")
    : undefined;
}

export function Listing({ code, chosen }: { code: CodeFunction; chosen: number }) {
  const { instructions } = code.listing;
  const rows = useMemo(() => sourceRows(code), [code]);
  const findingAt = useMemo(
    () =>
      new Map(
        [...code.findings]
          .reverse()
          .flatMap((finding) => suspectsOf(finding).map((index) => [index, finding])),
      ),
    [code],
  );

  const place = placeOf(instructions[chosen] ?? {});
  const chosenRow = rows.findIndex((row) => place !== undefined && row.place === place);
  const choose = (instruction?: number) => {
    if (instruction !== undefined && instructions[instruction]) amend({ instruction });
  };
  const flag = (indices: number[]) => {
    const message = indices.map((index) => findingAt.get(index)?.message).find(Boolean);
    return (
      <span class="flag" title={message}>
        {message && "●"}
      </span>
    );
  };
  const samplesHeading = code.samples && <span class="samples">Samples</span>;

  const drawLine = ({ text, line, indices, ...row }: SourceRow, index: number) =>
    row.place === undefined ? (
      <div key={index} class="row file" title={text}>
        {text}
      </div>
    ) : (
      <div
        key={index}
        class="row"
        role="option"
        aria-selected={index === chosenRow}
        onClick={() => choose(indices.find((each) => findingAt.has(each)) ?? indices[0])}
      >
        <Samples
          total={code.samples}
          cost={indices.reduce((sum, each) => sum + (instructions[each]?.cost ?? 0), 0)}
        />
        <span class="gutter">{indices.length || ""}</span>
        <span class="gutter">{line}</span>
        {flag(indices)}
        <code class={indices.length > 0 ? undefined : "gap"}>{text}</code>
      </div>
    );
  const drawInstruction = (instruction: Instruction, index: number) => (
    <div
      key={index}
      class={place !== undefined && placeOf(instruction) === place ? "row partner" : "row"}
      role="option"
      aria-selected={index === chosen}
      onClick={() => choose(index)}
    >
      <Samples total={code.samples} cost={instruction.cost ?? 0} title={statesText(instruction)} />
      <span class="gutter">{instruction.live_vgpr}</span>
      <span class="gutter">{instruction.line}</span>
      {flag([index])}
      <code>
        <span class="gap">{"│ ".repeat(instruction.loop_depth)}</span>
        {instruction.label && <b>{instruction.label}: </b>}
        {instruction.text}
      </code>
    </div>
  );
  const headings = (first: string, last: string) => (
    <>
      {samplesHeading}
      <span class="gutter">{first}</span>
      <span class="gutter">Line</span>
      <span class="flag" />
      {last}
    </>
  );
  const stepLine = (step: number) => {
    const further =
      step > 0 ? rows.slice(chosenRow + 1) : rows.slice(0, Math.max(0, chosenRow)).reverse();
    choose(further.find(({ indices }) => indices.length > 0)?.indices[0]);
  };
  return (
    <div class="panes">
      {rows.length > 0 && (
        <Pane
          label="Source"
          headings={headings("Instr.", "Source")}
          rows={rows}
          draw={drawLine}
          target={chosenRow}
          onStep={stepLine}
        />
      )}
      <Pane
        label="Assembly"
        headings={headings("Regs", "Assembly")}
        rows={instructions}
        draw={drawInstruction}
        target={chosen}
        onStep={(step) => choose(chosen + step)}
      />
    </div>
  );
}
