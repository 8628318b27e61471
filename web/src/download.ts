// Saving tables and charts as files.

export type CsvValue = string | number | null | undefined;

function csvCell(value: CsvValue): string {
  if (typeof value !== "string") return String(value ?? "");
  // A spreadsheet would run such text as a formula.
  const text = /^\s*[=+\-@]|^[\t\r]/.test(value) ? `'${value}` : value;
  return /[",;\t\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function save(title: string, extension: string, type: string, contents: string): void {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([contents], { type }));
  link.download = `${title
    .toLowerCase()
    .replace(/[^a-z0-9]+/g, "-")
    .replace(/^-|-$/g, "")}.${extension}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function saveCsv(title: string, rows: CsvValue[][]): void {
  save(title, "csv", "text/csv", rows.map((row) => `${row.map(csvCell).join(",")}\r\n`).join(""));
}

const PAINT = [
  "fill",
  "fill-opacity",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "font-size",
  "font-weight",
];

/** The page's colours are variables, so the copy takes the values that they have now. */
export function standalone(svg: SVGSVGElement): SVGSVGElement {
  const copy = svg.cloneNode(true) as SVGSVGElement;
  const copies = copy.querySelectorAll("*");
  svg.querySelectorAll("*").forEach((original, index) => {
    const style = getComputedStyle(original);
    for (const name of PAINT) copies[index]?.setAttribute(name, style.getPropertyValue(name));
  });
  for (const link of copy.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  for (const style of copy.querySelectorAll("style")) style.remove();
  const { fontFamily, backgroundColor } = getComputedStyle(svg);
  copy.setAttribute("style", `font-family:${fontFamily};background:${backgroundColor}`);
  return copy;
}

export function saveSvg(title: string, svg: SVGSVGElement): void {
  // XML cannot hold control characters, which a kernel's name may have.
  const text = new XMLSerializer().serializeToString(svg).replace(/[^\P{Cc}\t\n]/gu, "\uFFFD");
  save(title, "svg", "image/svg+xml", text);
}
