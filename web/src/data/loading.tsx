import type { ComponentChildren } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";

import { Problem } from "../parts/remarks";

export interface Loading<T> {
  /** While it is pending, what was loaded before, so that the page does not jump. */
  value?: T;
  error?: string;
  pending: boolean;
}

/** Calls `load` whenever its arguments change. They must survive JSON. */
export function useData<A extends unknown[], T>(
  load: (...args: A) => Promise<T>,
  ...args: A
): Loading<T> {
  const key = JSON.stringify(args);
  const [done, setDone] = useState<{ key: string; value?: T; error?: string }>();
  useLayoutEffect(() => {
    let wanted = true;
    const finish = (result: { value?: T; error?: string }) => {
      if (wanted) setDone({ key, ...result });
    };
    load(...args).then(
      (value) => finish({ value }),
      (error: unknown) => finish({ error: error instanceof Error ? error.message : String(error) }),
    );
    return () => {
      wanted = false;
    };
    // eslint-disable-next-line react-hooks/exhaustive-deps -- The key stands for the arguments.
  }, [load, key]);
  const pending = done?.key !== key;
  return { value: done?.value, error: pending ? undefined : done.error, pending };
}

/** Draws what was loaded, dimmed while it is out of date, or says what went wrong. */
export function Loaded<T>({
  data,
  children,
}: {
  data: Loading<T>;
  children: (value: T) => ComponentChildren;
}) {
  if (data.error !== undefined) return <Problem>{data.error}</Problem>;
  return (
    <div class="stack" aria-busy={data.pending}>
      {data.value === undefined ? <p class="waiting">Working…</p> : children(data.value)}
    </div>
  );
}
