// The timeline is drawn by one piece of code, on the canvas and into an SVG file.

export interface Painter {
  box: (
    x: number,
    y: number,
    width: number,
    height: number,
    color: string,
    opacity?: number,
  ) => void;
  /** `y` is the middle of the line. */
  text: (text: string, x: number, y: number, color: string, bold?: boolean) => void;
}

const FONT_SIZE = 11;
const FONT = "ui-monospace, Menlo, Consolas, 'DejaVu Sans Mono', monospace";
export const CHARACTER_WIDTH = 0.61 * FONT_SIZE;

/** Sizes the canvas, which also clears it. */
export function canvasPainter(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): Painter | undefined {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext("2d");
  if (!context) return undefined;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.textBaseline = "middle";
  return {
    box(x, y, boxWidth, boxHeight, color, opacity = 1) {
      context.globalAlpha = opacity;
      context.fillStyle = color;
      context.fillRect(x, y, boxWidth, boxHeight);
    },
    text(text, x, y, color, bold) {
      context.globalAlpha = 1;
      context.fillStyle = color;
      context.font = `${bold ? "bold " : ""}${FONT_SIZE}px ${FONT}`;
      context.fillText(text, x, y);
    },
  };
}

export function paintSvg(
  width: number,
  height: number,
  paint: (painter: Painter) => void,
): SVGSVGElement {
  function make<Tag extends keyof SVGElementTagNameMap>(
    tag: Tag,
    attributes: Record<string, string | number>,
  ) {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes))
      element.setAttribute(name, String(value));
    return element;
  }
  const svg = make("svg", { width, height, "font-family": FONT, "font-size": FONT_SIZE });
  paint({
    box(x, y, boxWidth, boxHeight, fill, opacity = 1) {
      svg.append(make("rect", { x, y, width: boxWidth, height: boxHeight, fill, opacity }));
    },
    text(text, x, y, fill, bold) {
      const style = {
        fill,
        "dominant-baseline": "middle",
        "font-weight": bold ? "bold" : "normal",
      };
      svg.appendChild(make("text", { x, y, ...style })).textContent = text;
    },
  });
  return svg;
}
