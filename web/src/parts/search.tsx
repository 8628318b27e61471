import { useRef, useState } from "preact/hooks";

import { useOutline } from "../data/outline";
import type { Outline } from "../model";
import { LEAVE_TAB, go } from "../view";
import { useKeys } from "./controls";

const MOST_RESULTS = 12;

/** The metrics in whose label, name, id or table all the words occur; the closest first. */
function find({ tables }: Outline, text: string) {
  const wanted = text.toLowerCase().trim();
  const rows = tables
    .flatMap((table) => table.rows.map((row) => ({ ...row, table })))
    .filter(({ label, name, id, table }) => {
      const known = `${label} ${name} ${id} ${table.title}`.toLowerCase();
      return wanted.split(/\s+/).every((word) => known.includes(word));
    });
  const distance = ({ label, name, id }: (typeof rows)[number]) => {
    const names = [label.toLowerCase(), name.toLowerCase(), id];
    return names.includes(wanted) ? 0 : names.some((each) => each.includes(wanted)) ? 1 : 2;
  };
  return rows.sort((a, b) => distance(a) - distance(b)).slice(0, MOST_RESULTS);
}

export function Search() {
  const input = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  const [active, setActive] = useState(0);
  const outline = useOutline();
  const results = text.trim() ? find(outline, text) : undefined;
  useKeys((event) => {
    if (event.key !== "/") return;
    event.preventDefault();
    input.current?.focus();
  });

  const open = (index: number) => {
    const result = results?.[index];
    if (!result) return;
    go({
      ...LEAVE_TAB,
      tab: "kernel",
      block: result.table.block,
      explain: result.name,
      instance: result.instance,
    });
    input.current?.blur();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && results?.length) setActive((active + step + results.length) % results.length);
    if (step) event.preventDefault();
    if (event.key === "Enter") open(active);
    if (event.key === "Escape") input.current?.blur();
  };
  return (
    <div class="search">
      <input
        ref={input}
        role="combobox"
        aria-label="Search metrics"
        aria-expanded={results !== undefined}
        aria-controls="results"
        aria-activedescendant={results && `result-${active}`}
        placeholder="Search metrics"
        spellcheck={false}
        value={text}
        onInput={(event) => {
          setText(event.currentTarget.value);
          setActive(0);
        }}
        onBlur={() => setText("")}
        onKeyDown={onKeyDown}
      />
      <kbd>/</kbd>
      {results && (
        <ul id="results" role="listbox">
          {results.map(({ id, name, label, table }, index) => (
            <li
              key={id + name}
              id={`result-${index}`}
              role="option"
              aria-selected={index === active}
              onMouseDown={() => open(index)}
            >
              {label}
              <small>
                {table.title} · {name}
              </small>
            </li>
          ))}
          {results.length === 0 && <li class="hint">No metric of this GPU matches.</li>}
        </ul>
      )}
    </div>
  );
}
