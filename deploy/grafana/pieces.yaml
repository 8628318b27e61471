# The pieces of a dashboard, in the form that Grafana documents. `$name`, without quotes, is a blank
# that src/view/grafana fills. A member or element whose blank is not filled is left out.

# What several pieces share.

source: &source { type: yesoreyeram-infinity-datasource, uid: ridge }

query: &query
  type: json
  source: url
  parser: backend
  format: table
  root_selector: ""
  url_options: { method: GET }

place: &place
  title: $title
  id: $id
  gridPos: { x: $x, y: $y, w: $width, h: $height }

panel: &panel
  <<: *place
  # Panels that name no version are taken to be in an older format, and converted.
  pluginVersion: "11.6.0"
  datasource: *source
  description: $description
  repeat: $repeat
  repeatDirection: $repeat_direction

one_query: &one_query
  - { <<: *query, refId: A, url: $url, columns: $columns }

# Infinity returns the fields in alphabetical order.
keep_order: &keep_order
  - { id: organize, options: { indexByName: $order } }

chart_options: &chart_options
  legend: { showLegend: true, displayMode: list, placement: bottom, calcs: [] }
  tooltip: { mode: single, sort: none }

# A picker whose options come from a route. It is refreshed when the dashboard loads.
picker: &picker { type: query, datasource: *source, refresh: 1 }
picker_query: &picker_query { refId: variable, queryType: infinity }
picker_rows: &picker_rows
  <<: *query
  refId: variable
  columns:
    - { selector: text, text: __text, type: string }
    - { selector: value, text: __value, type: string }

# Left to itself, Grafana would list thousands of ids for "All".
picker_with_all: &picker_with_all
  <<: *picker
  multi: true
  includeAll: true
  allValue: all
  current: { text: [All], value: ["$__all"] }

dispatch_box: &dispatch_box
  type: textbox
  query: ""
  description: 'A regular expression for the whole dispatch id: (1[7-9]|[23]\d|4[0-8]) is 17 to 48.'

# The whole.

dashboard:
  uid: $uid
  title: $title
  schemaVersion: 41
  tags: [ridge]
  editable: true
  timepicker: { hidden: true }
  links:
    - type: dashboards
      tags: [ridge]
      title: ""
      includeVars: true
      asDropdown: false
      keepTime: false
      targetBlank: false
      icon: dashboard
      tooltip: ""
  templating:
    list:
      - name: workload
        label: Workload
        <<: *picker
        query: &workloads
          <<: *picker_query
          infinityQuery: { <<: *picker_rows, url: /api/grafana/workloads }
      - name: gpu
        label: GPUs
        <<: *picker_with_all
        query:
          <<: *picker_query
          infinityQuery:
            <<: *picker_rows
            url: "/api/grafana/gpus?workload=${workload:percentencode}"
      - name: kernel_id
        label: Kernels
        <<: *picker_with_all
        query:
          <<: *picker_query
          infinityQuery:
            <<: *picker_rows
            url: "/api/grafana/kernels?workload=${workload:percentencode}&gpu=${gpu:csv}"
      - name: dispatch_regex
        label: Dispatches
        <<: *dispatch_box
      - name: normalization
        label: Counts
        type: custom
        query: $normalizations
        current: { text: per kernel, value: per_kernel }
      - name: top
        label: Top N
        type: custom
        query: "1 : 1,5 : 5,10 : 10,15 : 15,20 : 20,50 : 50,100 : 100"
        current: { text: "10", value: "10" }
      - name: baseline
        label: Baseline workload
        <<: *picker
        query: *workloads
      - name: baseline_gpu
        label: Baseline GPUs
        <<: *picker_with_all
        query:
          <<: *picker_query
          infinityQuery:
            <<: *picker_rows
            url: "/api/grafana/gpus?workload=${baseline:percentencode}"
      - name: baseline_kernel_id
        label: Baseline kernels
        <<: *picker_with_all
        query:
          <<: *picker_query
          infinityQuery:
            <<: *picker_rows
            url: "/api/grafana/kernels?workload=${baseline:percentencode}&gpu=${baseline_gpu:csv}"
      - name: baseline_dispatch_regex
        label: Baseline dispatches
        <<: *dispatch_box
      # It holds block ids, and a panel is repeated for each.
      - name: compare
        label: Panels to compare
        type: custom
        query: $blocks
        current: $first_block
        multi: true
        includeAll: true
  panels: $panels

option: { text: $text, value: $value }

row:
  type: row
  <<: *place
  collapsed: $collapsed
  panels: $panels

# The looks of a panel.

table:
  type: table
  <<: *panel
  targets: *one_query
  options: { showHeader: $show_header, cellHeight: sm, frameIndex: 0 }
  fieldConfig:
    defaults:
      custom: { align: auto, cellOptions: { type: auto }, inspect: true, minWidth: 80 }
      noValue: $no_value
    overrides: $overrides
  transformations: *keep_order

# The first column names the bars, and each other one is a series.
bar_chart:
  type: barchart
  <<: *panel
  targets: *one_query
  options:
    <<: *chart_options
    orientation: vertical
    stacking: none
    showValue: auto
    fullHighlight: false
    barWidth: 0.9
    groupWidth: 0.8
    xTickLabelRotation: 0
    xTickLabelMaxLength: 0
    xTickLabelSpacing: 100
    xField: $first_heading
    colorByField: $load_heading
  fieldConfig:
    defaults: { color: { mode: palette-classic } }
    overrides: $overrides
  transformations: *keep_order

# A bar for each metric that has a percentage.
load_bars:
  type: bargauge
  <<: *panel
  targets: *one_query
  options:
    reduceOptions: { values: true, calcs: [], fields: $load_heading, limit: 200 }
    orientation: horizontal
    displayMode: basic
    valueMode: text
    showUnfilled: true
    namePlacement: left
    sizing: manual
    minVizWidth: 8
    minVizHeight: 16
    maxVizHeight: 32
    legend: { showLegend: false, placement: bottom, calcs: [] }
  fieldConfig:
    defaults: { noValue: n/a }
    overrides: $overrides

roofline:
  type: xychart
  <<: *panel
  targets:
    - <<: *query
      refId: A
      url: $url
      columns:
        - { selector: roof, text: Name, type: string }
        - &intensity { selector: intensity, text: Operations per byte, type: number }
        - { selector: rate, text: Roof, type: number }
    - <<: *query
      refId: B
      url: $marks_url
      columns:
        - { selector: level, text: Level, type: string }
        - { selector: kernel, text: Kernel, type: string }
        - *intensity
        - { selector: rate, text: Kernels at, type: number }
  options:
    <<: *chart_options
    mapping: auto
    series:
      - x: { matcher: &x_axis { id: byName, options: Operations per byte } }
  fieldConfig:
    defaults:
      color: { mode: palette-classic }
      custom:
        show: points
        pointSize: { fixed: 10 }
        fillOpacity: 80
        axisLabel: GOP/s
        scaleDistribution: { type: log, log: 10 }
    overrides:
      - matcher: { id: byName, options: Roof }
        properties: [{ id: custom.show, value: lines }]
      - matcher: *x_axis
        properties: [{ id: custom.axisLabel, value: Operations per byte }]
  # A series for each roof, and one for each memory level.
  transformations:
    - { id: partitionByValues, filter: { id: byRefId, options: A }, options: { fields: [Name] } }
    - { id: partitionByValues, filter: { id: byRefId, options: B }, options: { fields: [Level] } }

canvas:
  type: canvas
  <<: *panel
  targets: *one_query
  options:
    inlineEditing: false
    showAdvancedTypes: false
    panZoom: false
    zoomToContent: false
    tooltip: { mode: none }
    root: { name: Memory chart, type: frame, elements: $elements }
  fieldConfig:
    defaults: { noValue: n/a }
    overrides: $overrides

# The columns of a panel.

column: { selector: $field, text: $heading, type: $type }

ns_override:
  matcher: &by_heading { id: byName, options: $heading }
  properties: [{ id: unit, value: ns }]

load_override:
  matcher: *by_heading
  properties:
    - { id: unit, value: percent }
    - { id: min, value: 0 }
    - { id: max, value: 100 }
    - { id: color, value: { mode: thresholds } }
    - id: thresholds
      value:
        mode: absolute
        steps:
          - { color: green, value: null }
          - { color: yellow, value: 50 }
          - { color: red, value: 90 }
    # A step starts at its value, so these keep exactly 50 and 90 in the band below.
    - id: mappings
      value: [{ type: value, options: { "50": { color: green }, "90": { color: yellow } } }]

cell_override: { matcher: *by_heading, properties: [$width, $gauge] }
cell_width: { id: custom.width, value: $pixels }
cell_gauge: { id: custom.cellOptions, value: { type: gauge, mode: basic, valueDisplayMode: text } }

# The elements of the memory chart.

element: &element
  name: $name
  placement: { left: $left, top: $top, width: $width, height: $height }
  constraint: { horizontal: left, vertical: top }

writing: &writing
  <<: *element
  background: { color: { fixed: transparent } }

font: &font { size: 13, color: { fixed: text, field: $color_field } }

note:
  type: text
  <<: *writing
  config:
    <<: *font
    align: left
    valign: middle
    text: &own_field { mode: field, field: $name, fixed: "" }

label:
  type: text
  <<: *writing
  config: { <<: *font, align: left, valign: middle, text: { mode: fixed, fixed: $text } }

figure:
  type: metric-value
  <<: *writing
  config: { <<: *font, align: right, valign: middle, text: *own_field }

box:
  type: rectangle
  <<: *element
  background: { color: { fixed: "rgba(87, 148, 242, 0.12)" } }
  config: { <<: *font, align: center, valign: top, text: { mode: fixed, fixed: $text } }
  border: { color: { fixed: blue }, width: 1, radius: 4 }
  connections: $arrows

# From the right edge of a box to the left edge of another.
arrow:
  path: straight
  color: { fixed: blue }
  size: { fixed: 2, min: 1, max: 10 }
  source: { x: 1, y: $source_y }
  target: { x: -1, y: $target_y }
  targetName: $target
