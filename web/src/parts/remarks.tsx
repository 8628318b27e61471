import type { ComponentChildren } from "preact";

/** Something went wrong. Ridge's messages start in lower case, as they do after "ridge:". */
export function Problem({ children }: { children: ComponentChildren }) {
  return (
    <p class="problem" role="alert">
      {children}
    </p>
  );
}

/** Stands where there is nothing to show, and says why. */
export function Empty({ children }: { children: ComponentChildren }) {
  return <p class="empty">{children}</p>;
}

/** What the reader must know about the data. Where there is much, it starts folded. */
export function Notes({ notes }: { notes: string[] }) {
  if (notes.length === 0) return null;
  return (
    <details class="notes" open={notes.length <= 2}>
      <summary>{notes.length === 1 ? "A note" : `${notes.length} notes`} on the data</summary>
      <ul>
        {notes.map((note) => (
          <li key={note}>{note}</li>
        ))}
      </ul>
    </details>
  );
}
