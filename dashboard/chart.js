import { h, svg } from "./dom.js";

const PLOT = { top: 20, height: 130, labels: 20 };

/**
 * Stacked bars, and the same numbers as a table. Widths are percentages, so the text keeps its size on a phone.
 * @param {object} chart
 * @param {string} chart.description
 * @param {string} chart.axis What the bars are: the heading of the table's first column.
 * @param {string[]} chart.series
 * @param {{label: string, values: (number | undefined)[]}[]} chart.bars
 * @param {(value: number) => string} chart.format
 */
export function barChart({ description, axis, series, bars, format }) {
  const most = Math.max(...bars.map(({ values }) => sum(values)));
  if (most <= 0) return h("p", { class: "no-data" }, "Nothing in this period.");
  const { top, height, labels } = PLOT;
  const width = 100 / bars.length;

  const shapes = bars.map(({ label, values }, place) =>
    values.map((value = 0, layer) => {
      const y = top + height * (1 - sum(values.slice(0, layer + 1)) / most);
      const box = { x: `${(place + 0.14) * width}%`, width: `${width * 0.72}%`, y, height: (height * value) / most };
      const tip = svg("title", {}, `${label}: ${series[layer]} ${format(value)}`);
      return value > 0 && svg("rect", { ...box, class: `series-${layer}` }, tip);
    }),
  );
  const picture = svg(
    "svg",
    { role: "img", "aria-label": description, width: "100%", height: top + height + labels },
    [top, top + height / 2, top + height].map((y) => svg("line", { x1: 0, x2: "100%", y1: y, y2: y })),
    svg("text", { x: 0, y: top - 6 }, format(most)),
    shapes,
    axisLabels(
      bars.map(({ label }) => label),
      top + height + labels - 4,
    ),
  );

  const legend = series.length > 1 && series.map((name, layer) => h("span", { class: `series-${layer}` }, name));
  const head = h(
    "tr",
    {},
    [axis, ...series].map((name) => h("th", { scope: "col" }, name)),
  );
  const rows = bars.map(({ label, values }) => {
    const cells = values.map((value) => h("td", {}, value === undefined ? "–" : format(value)));
    return h("tr", {}, h("th", { scope: "row" }, label), cells);
  });
  const table = h("table", {}, h("thead", {}, head), h("tbody", {}, rows));
  const asTable = h("details", {}, h("summary", {}, "As a table"), h("div", { class: "scroll", tabindex: 0 }, table));
  return [picture, h("div", { class: "legend" }, asTable, legend)];
}

/** A label for each of a few bars, or else for the ends and the middle. @type {(labels: string[], y: number) => Content} */
function axisLabels(labels, y) {
  /** @type {(index: number, x: number, anchor: string) => Content} */
  const label = (index, x, anchor) => svg("text", { x: `${x}%`, y, "text-anchor": anchor }, labels[index]);
  /** @param {number} index */
  const centred = (index) => label(index, ((index + 0.5) * 100) / labels.length, "middle");
  if (labels.length <= 7) return labels.map((_label, index) => centred(index));
  return [label(0, 0, "start"), centred(Math.floor(labels.length / 2)), label(labels.length - 1, 100, "end")];
}

/** @type {(values: (number | undefined)[]) => number} */
function sum(values) {
  return values.map((value) => value ?? 0).reduce((total, value) => total + value, 0);
}
