import { useState } from "preact/hooks";

import { remarked } from "../format";
import type { Finding, Kernel } from "../model";
import { LEAVE_TAB, useView } from "../view";
import { Explained } from "./figures";
import { KernelLink } from "./kernels";

export const promisesGain = ({ speedup }: Finding) => (speedup.low ?? 0) > 1;

function FindingItem({ finding, kernel }: { finding: Finding; kernel?: Kernel }) {
  const code = useView().href({ ...LEAVE_TAB, tab: "code", focus: finding.kernel });
  return (
    <li>
      <div>
        <h3>{finding.problem}</h3>
        <p class="aside">
          {kernel && <KernelLink kernel={kernel} />}
          {finding.kernel === undefined && "Whole program"}
          {(kernel ?? finding.kernel === undefined) && " · "}
          <span class={promisesGain(finding) ? "gain" : undefined}>{finding.gain}</span>
        </p>
        <p>
          {finding.advice}{" "}
          {finding.sources.length > 0 && <a href={code}>See {finding.sources.join(", ")}.</a>}
        </p>
      </div>
      <div>
        <p class="evidence">
          {finding.evidence.map(({ name, label, text }) => (
            <Explained key={name} metric={{ name }} focus={finding.kernel}>
              {label} <b>{remarked(text)}</b>
            </Explained>
          ))}
        </p>
        <details>
          <summary>What the estimate assumes</summary>
          {finding.assumption} <code>{finding.rule}</code>
        </details>
      </div>
    </li>
  );
}

const FIRST_SHOWN = 4;

/** In their order, the greatest gain first. Each names its kernel if that is among `kernels`. */
export function Findings({ findings, kernels = [] }: { findings: Finding[]; kernels?: Kernel[] }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? findings : findings.slice(0, FIRST_SHOWN);
  return (
    <>
      <ol class="findings">
        {shown.map((finding, index) => (
          <FindingItem
            key={index}
            finding={finding}
            kernel={kernels.find(({ id }) => id === finding.kernel)}
          />
        ))}
      </ol>
      {shown.length < findings.length && (
        <button class="more" onClick={() => setShowsAll(true)}>
          Show {findings.length - shown.length} more
        </button>
      )}
    </>
  );
}

export function whyNoFindings(findings: Finding[] | undefined, hasCounters: boolean): string {
  if (!findings) return "This report leaves out the findings; add -b findings, or leave out -b.";
  return hasCounters
    ? "No rule applies, or the counters that the rules need were not recorded."
    : "This recording has times only. Findings need counters, which ridge profile collects.";
}
