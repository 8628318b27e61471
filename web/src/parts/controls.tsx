import type { ComponentChildren } from "preact";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";

import { words } from "../format";
import { NORMALIZATIONS, go, useView } from "../view";

export interface Choice {
  value: string;
  label: ComponentChildren;
}

interface ChoiceProps<Chosen> {
  label: string;
  choices: Choice[];
  chosen: Chosen;
  onChange: (chosen: Chosen) => void;
}

export const toggled = (chosen: string[], value: string) =>
  chosen.includes(value) ? chosen.filter((each) => each !== value) : [...chosen, value];

export function Field({ label, children }: { label: string; children: ComponentChildren }) {
  return (
    <label class="field">
      <span>{label}</span>
      {children}
    </label>
  );
}

export function Select({ label, choices, chosen, onChange }: ChoiceProps<string>) {
  return (
    <select
      aria-label={label}
      value={chosen}
      onChange={(event) => onChange(event.currentTarget.value)}
    >
      {choices.map(({ value, label }) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** Buttons that stay down. `onPress` is given the one that was pressed. */
export function Switches(
  props: Omit<ChoiceProps<string[]>, "onChange"> & { onPress: (value: string) => void },
) {
  return (
    <div class="field" role="group" aria-label={props.label}>
      <span>{props.label}</span>
      <div class="switches">
        {props.choices.map(({ value, label }) => (
          <button
            key={value}
            aria-pressed={props.chosen.includes(value)}
            onClick={() => props.onPress(value)}
          >
            {label}
          </button>
        ))}
      </div>
    </div>
  );
}

export function NormalizationSwitch() {
  return (
    <Switches
      label="Counts"
      choices={NORMALIZATIONS.map((value) => ({ value, label: words(value) }))}
      chosen={[useView().normalization]}
      onPress={(normalization) => go({ normalization })}
    />
  );
}

interface TextFieldProps {
  label: string;
  value: string;
  example: string;
  onChange: (value: string) => void;
}

/** Takes effect on Enter, or when the reader moves on. */
export function TextField({ label, value, example, onChange }: TextFieldProps) {
  const input = useRef<HTMLInputElement>(null);
  // Set by hand, so that an answer that arrives does not wipe what is being typed.
  useLayoutEffect(() => {
    if (input.current) input.current.value = value;
  }, [value]);
  return (
    <Field label={label}>
      <input
        ref={input}
        placeholder={example}
        spellcheck={false}
        onChange={(event) => onChange(event.currentTarget.value.trim())}
      />
    </Field>
  );
}

/** A button that opens a panel, which Escape or a click elsewhere closes. */
export function Menu({
  title,
  children,
}: {
  title: ComponentChildren;
  children: ComponentChildren;
}) {
  const menu = useRef<HTMLDetailsElement>(null);
  useEffect(() => {
    const close = (event: Event) => {
      const isEscape = event instanceof KeyboardEvent && event.key === "Escape";
      if (menu.current && (isEscape || !event.composedPath().includes(menu.current))) {
        menu.current.open = false;
      }
    };
    const events = ["pointerdown", "keyup"];
    for (const name of events) addEventListener(name, close);
    return () => events.forEach((name) => removeEventListener(name, close));
  }, []);
  return (
    <details class="menu" ref={menu}>
      <summary>{title}</summary>
      <div>{children}</div>
    </details>
  );
}

export function Checklist({ label, choices, chosen, onChange }: ChoiceProps<string[]>) {
  return (
    <div class="checklist" role="group" aria-label={label}>
      {choices.map(({ value, label }) => (
        <label key={value}>
          <input
            type="checkbox"
            checked={chosen.includes(value)}
            onChange={() => onChange(toggled(chosen, value))}
          />
          {label}
        </label>
      ))}
    </div>
  );
}

/** Calls `act` for each key that is pressed by itself, outside the fields that take text. */
export function useKeys(act: (event: KeyboardEvent) => void): void {
  useLayoutEffect(() => {
    const listen = (event: KeyboardEvent) => {
      const isTyping = event.target instanceof Element && event.target.matches("input, select");
      if (!isTyping && !event.ctrlKey && !event.metaKey && !event.altKey) act(event);
    };
    addEventListener("keydown", listen);
    return () => removeEventListener("keydown", listen);
  }, [act]);
}
