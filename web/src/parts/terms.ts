// The meaning of the figures that are no metrics of the catalog.

const DURATION =
  "A launch's duration is the time between the GPU's timestamps at its start and end. Where " +
  "counting disturbed a launch, that of undisturbed launches of its class is taken.";

export const TERMS = {
  duration: { label: "Duration", doc: DURATION, formula: "end_ns - start_ns" },
  total: { label: "Total time", doc: DURATION, formula: "sum(duration_ns)" },
  mean: { label: "Mean time", doc: DURATION, formula: "sum(duration_ns) / launches" },
  median: { label: "Median time", doc: DURATION, formula: "median(duration_ns)" },
  extreme: {
    label: "Shortest and longest launch",
    doc: DURATION,
    formula: "min(duration_ns), max(duration_ns)",
  },
  launches: {
    label: "Launches",
    doc: "The dispatches of the kernel that pass the filters.",
    formula: "count(dispatches)",
  },
  share: {
    label: "Share of the time",
    doc: "Of the time of all selected kernels. Kernels that overlap each count in full.",
    formula: "100 * sum(duration_ns) / the same over the selection",
  },
  limit: {
    label: "Limit",
    doc:
      "Whichever is closer to its peak: the busiest compute unit or the busiest memory level. From " +
      "60% it limits the kernel; from 30% latency matters too; below that, latency alone does. " +
      "Shared: it ran beside other work, and the timer could not tell them apart.",
    formula: "max(percent of peak of each unit)",
  },
  speedup: {
    label: "Speed-up",
    doc:
      "From the medians of launches that do the same work. A kernel is faster or slower only if " +
      "the whole 95% interval lies beyond 3%.",
    formula: "baseline time / current time",
  },
  intensity: {
    label: "Arithmetic intensity",
    doc: "Operations of one data type for each byte that moved at a memory level. A multiply-add is two.",
    formula: "sum(operations) / sum(bytes)",
  },
  performance: {
    label: "Performance",
    doc: "Operations of one data type in a second of the kernel's time. A multiply-add is two.",
    formula: "sum(operations) / sum(duration_ns)",
  },
  roof: {
    label: "Closest roof",
    doc: "The ceiling of which the kernel uses the greatest share: its arithmetic's, or a memory level's.",
    formula: "100 * max(rate / ceiling)",
  },
};

export type Term = keyof typeof TERMS;

export const isTerm = (name: string): name is Term => Object.hasOwn(TERMS, name);
