import { useFocus } from "../../data/focus";
import { Loaded, useData } from "../../data/loading";
import { useSource } from "../../data/source";
import { elided, fixed, percent, words } from "../../format";
import { Card } from "../../parts/card";
import { Field, Select } from "../../parts/controls";
import { KernelChoice } from "../../parts/kernel_choice";
import { PlainTableCard } from "../../parts/plain_table";
import { Empty, Notes } from "../../parts/remarks";
import { type Column, Table, csvOf } from "../../parts/table";
import { go, useView } from "../../view";
import { Listing, statesText } from "./listing";
import { type Code, type CodeFinding, type CodeFunction, suspectsOf } from "./model";

function factsOf({ arch, instructions, resources, occupancy, samples }: CodeFunction): string {
  const known = (number: number | null | undefined, noun: string) =>
    number ? `${fixed(number, 0)} ${noun}` : [];
  const isNvidia = arch?.startsWith("sm");
  return [
    arch ?? [],
    known(instructions, "instructions"),
    known(resources.vgpr, isNvidia ? "registers" : "VGPRs"),
    known(resources.agpr, "AGPRs"),
    known(resources.sgpr, "SGPRs"),
    known(resources.lds_bytes, `bytes of ${isNvidia ? "shared memory" : "LDS"}`),
    known(resources.scratch_bytes, `bytes of ${isNvidia ? "stack" : "scratch"}`),
    occupancy ? `occupancy ${occupancy.waves} of ${occupancy.max_waves}` : [],
    known(samples, "samples"),
  ]
    .flat()
    .join(" · ");
}

function CodeFindings({
  code: { findings, samples },
  advice,
  chosen,
}: {
  chosen: number;
  code: CodeFunction;
  advice: Code["isa"]["advice"];
}) {
  const view = useView();
  if (findings.length === 0) return <p class="hint">No rule finds fault with this code.</p>;
  const where = ({ file, line }: CodeFinding) => (file ? `${file}:${line ?? ""}` : "no line");
  const columns: Column<CodeFinding>[] = [
    {
      heading: "Where",
      value: where,
      draw: (finding) => (
        <a class="kernel" href={view.href({ instruction: suspectsOf(finding)[0] })}>
          {where(finding)}
        </a>
      ),
    },
    { heading: "Rule", kind: "aside", value: ({ rule }) => words(rule) },
    {
      heading: "Finding",
      kind: "wraps",
      value: ({ message }) => message,
      draw: (finding) => (
        <>
          {finding.message}
          {findings.find(({ rule }) => rule === finding.rule) === finding && (
            <small>{advice[finding.rule]}</small>
          )}
        </>
      ),
    },
    {
      heading: "Samples",
      kind: samples ? "number" : "csv",
      value: (finding) => finding.samples,
      draw: (finding) => percent((100 * (finding.samples ?? 0)) / (samples ?? 1)),
    },
  ];

  return (
    <Card title="Findings in the code" csv={() => csvOf(columns, findings)}>
      <Table
        columns={columns}
        rows={findings}
        limit={3}
        isCurrent={(finding) => suspectsOf(finding).includes(chosen)}
      />
    </Card>
  );
}

function whyNoSource({ listing: { files } }: CodeFunction, isServed: boolean): string | undefined {
  if (files.length === 0)
    return "The code has no source lines; compile it with -lineinfo (nvcc) or -g (hipcc).";
  if (files.some(({ lines }) => lines?.length)) return undefined;
  return isServed
    ? "For the source text, start the server with --source-dir DIR."
    : "A file to share holds no source text. Make it with --with-private, and with --source-dir DIR if the sources have moved.";
}

function Functions({ code: { isa, sample_tables } }: { code: Code }) {
  const view = useView();
  const { server } = useSource();
  const functions = [...isa.kernels, ...isa.functions];
  const code = functions[view.number("function") ?? 0] ?? functions[0];
  const notes = <Notes notes={isa.notes.map(({ message }) => message)} />;
  if (!code) {
    return (
      <>
        {isa.notes.length === 0 && (
          <Empty>
            The recording does not hold this kernel's code. For CUDA and HIP, though not for Vulkan,
            ridge profile keeps it and ridge isa FILE shows that of an executable.
          </Empty>
        )}
        {notes}
        {sample_tables.map((table) => (
          <PlainTableCard key={table.title} table={table} />
        ))}
      </>
    );
  }
  const choice = functions.length > 1 && (
    <Field label="Function">
      <Select
        label="Function"
        choices={functions.map(({ name }, index) => ({
          value: String(index),
          label: elided(name, 80),
        }))}
        chosen={String(functions.indexOf(code))}
        onChange={(index) => go({ function: index, instruction: undefined })}
      />
    </Field>
  );
  const chosen = view.number("instruction") ?? code.findings.flatMap(suspectsOf)[0] ?? 0;
  const instruction = code.listing.instructions[chosen];
  const csv = () => [
    ["Offset", "File", "Line", "Instruction", "Live registers", "Samples", "Samples with blame"],
    ...code.listing.instructions.map((each) => [
      each.offset,
      code.listing.files[each.file ?? -1]?.path,
      each.line,
      each.text,
      each.live_vgpr,
      each.samples,
      each.cost,
    ]),
  ];
  return (
    <>
      <CodeFindings code={code} advice={isa.advice} chosen={chosen} />
      <Card title="Source and assembly" tools={choice} csv={csv}>
        <p class="hint">{factsOf(code)}</p>
        <Listing key={code.name} code={code} chosen={chosen} />
        {instruction && <p class="hint">{statesText(instruction)}</p>}
        <p class="hint">
          <span class="flag">●</span> has a finding; │ is a loop; Regs are the live vector
          registers. {code.samples && "A stall for a load is counted at that load. "}
          {whyNoSource(code, server !== undefined)}
        </p>
      </Card>
      {notes}
    </>
  );
}

function KernelCode({ kernel }: { kernel: number }) {
  const code = useData(useSource().code, useView().side(), kernel);
  return <Loaded data={code}>{(loaded) => <Functions code={loaded} />}</Loaded>;
}

export function CodeView() {
  const { focus, overview } = useFocus();
  return (
    <>
      <KernelChoice overview={overview.value} />
      {typeof focus === "number" ? (
        <KernelCode kernel={focus} />
      ) : (
        <Loaded data={overview}>
          {() => <Empty>Code is shown for one kernel, and none is chosen.</Empty>}
        </Loaded>
      )}
    </>
  );
}
