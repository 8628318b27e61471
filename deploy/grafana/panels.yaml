# The panels that do not come from the catalog. src/view/grafana/dashboard.cpp puts each list in its
# row.
#
# `look` names a piece of pieces.yaml. `width` is in the 24 columns of Grafana's grid, and `height`
# in its rows. A column is a field of the route's rows; its `kind` is text, number, ns or load (a
# percentage, coloured by its size), and its `width` is in pixels. Every other key fills the blank
# of its name, and a list there is an address: a route, and then some of the parameters below.

# They pass the variables on. Names and patterns are percent-encoded; GPUs and kernels are numbers,
# which need only commas. There is also `vendor`, which is the dashboard's.
parameters:
  current: "workload=${workload:percentencode}&gpu=${gpu:csv}&kernel_id=${kernel_id:csv}\
    &dispatch_regex=${dispatch_regex:percentencode}"
  # For a route that knows only one side.
  baseline: "workload=${baseline:percentencode}&gpu=${baseline_gpu:csv}\
    &kernel_id=${baseline_kernel_id:csv}&dispatch_regex=${baseline_dispatch_regex:percentencode}"
  # For a route that compares the two.
  against_baseline: "baseline=${baseline:percentencode}&baseline_gpu=${baseline_gpu:csv}\
    &baseline_kernel_id=${baseline_kernel_id:csv}\
    &baseline_dispatch_regex=${baseline_dispatch_regex:percentencode}"
  normalization: "normalization=${normalization}"
  top: "top=${top}"
  compared_block: "block=${compare:csv}"

selection:
  - title: Selection
    look: table
    url: [status, current, top, vendor]
    height: 5
    show_header: false
    columns: &message
      - { field: message, heading: Message }

top_stats:
  - title: Top Kernels
    look: table
    url: [top-kernels, current, top]
    columns:
      - { field: row, heading: "#", kind: number, width: 50 }
      - { field: kernel, heading: Kernel, width: 300 }
      - { field: count, heading: Count, kind: number, width: 90 }
      - { field: sum_ns, heading: Sum, kind: ns, width: 100 }
      - { field: mean_ns, heading: Mean, kind: ns, width: 100 }
      - { field: median_ns, heading: Median, kind: ns, width: 100 }
      - { field: pct, heading: Share of Time, kind: load, width: 180 }
      - { field: limit, heading: Limit, width: 100 }
      - { field: estimated, heading: Estimated, width: 200 }
      - { field: name, heading: Full Name }
  - title: Findings
    look: table
    url: [findings, current, top]
    height: 7
    no_value: No rule applies, or its counters are missing.
    columns:
      - { field: kernel, heading: Kernel, width: 300 }
      - { field: speedup_low, heading: Speed-up from, kind: number, width: 130 }
      - { field: speedup_high, heading: Up to, kind: number, width: 90 }
      - { field: message, heading: Finding }
      - { field: estimated, heading: Estimated, width: 200 }
  - title: Kernel Time Histogram
    look: bar_chart
    url: [histogram, current, top]
    width: 12
    columns:
      - { field: bin, heading: Time }
      - { field: count, heading: Launches, kind: number }
  - title: Top Dispatches
    look: table
    url: [top-dispatches, current, top]
    width: 12
    columns: &dispatch
      - { field: dispatch, heading: Dispatch, kind: number, width: 90 }
      - { field: kernel, heading: Kernel }
      - { field: gpu, heading: GPU, kind: number, width: 60 }
      - { field: grid, heading: Grid, kind: number }
      - { field: workgroup, heading: Workgroup, kind: number }
      - { field: time_ns, heading: Time, kind: ns }
      - { field: estimated, heading: Estimated }

dispatch_lists:
  - title: Dispatches
    look: table
    url: [dispatches, current]
    width: 12
    height: 14
    description: &limit The first 10000 that pass the filters.
    columns: *dispatch
  - title: Dispatches of the Baseline
    look: table
    url: [dispatches, baseline]
    width: 12
    height: 14
    description: *limit
    columns: *dispatch

system_info:
  - title: System Info
    look: table
    url: [system, current]
    width: 12
    height: 14
    columns: &property
      - { field: property, heading: Property }
      - { field: value, heading: Value }
  - title: System Info of the Baseline
    look: table
    url: [system, baseline]
    width: 12
    height: 14
    columns: *property

roofline:
  - title: Roofline
    look: roofline
    url: [roofs, current, top]
    marks_url: [marks, current, top]
    width: 12
    height: 14
  - title: Roofline of the Baseline
    look: roofline
    url: [roofs, baseline, top]
    marks_url: [marks, baseline, top]
    width: 12
    height: 14
  - title: Roofline Points
    look: table
    url: [points, current, top]
    width: 16
    columns:
      - { field: kernel, heading: Kernel }
      - { field: type, heading: Type }
      - { field: gop_s, heading: GOP/s, kind: number }
      - intensities # One for each memory level of the catalog.
      - { field: pct_of_roof, heading: Pct of roof, kind: load }
      - { field: roof, heading: Roof }
      - { field: estimated, heading: Estimated }
  - title: Ceilings
    look: table
    url: [ceilings, current, top]
    width: 8
    columns:
      - { field: ceiling, heading: Ceiling }
      - { field: value, heading: Value, kind: number }
      - { field: unit, heading: Unit }
      - { field: source, heading: Source }

comparison:
  - title: Verdict
    look: table
    url: [status, current, against_baseline, top, vendor]
    height: 6
    show_header: false
    columns: *message
  - title: Paired Kernels
    look: table
    url: [pairs, current, against_baseline, top]
    height: 8
    columns:
      - { field: baseline_kernel, heading: Baseline Kernel }
      - { field: kernel, heading: Kernel }
      - { field: baseline_ns, heading: Baseline, kind: ns }
      - { field: current_ns, heading: Current, kind: ns }
      - { field: verdict, heading: Verdict }
      - { field: paired_by, heading: Paired by }
      - { field: estimated, heading: Estimated }
  - title: "Changes in ${compare:text}"
    look: table
    url: [changes, current, against_baseline, normalization, compared_block]
    height: 14
    repeat: compare
    repeat_direction: v
    columns:
      - { field: id, heading: Id, width: 80 }
      - { field: table, heading: Table }
      - { field: metric, heading: Metric }
      - { field: baseline, heading: Baseline, kind: number }
      - { field: current, heading: Current, kind: number }
      - { field: change, heading: Change, kind: number }
      - { field: change_percent, heading: Change %, kind: number }
      - { field: unit, heading: Unit }
      - { field: note, heading: Note }
