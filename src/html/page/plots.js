// Scatter plots on logarithmic axes.

const MARKS = ["M-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0", "M0-5L5 4H-5Z", "M-3.5-3.5h7v7h-7Z",
               "M0-5L5 0L0 5L-5 0Z", "M0 5L5-4H-5Z", "M-5-1.5h3.5V-5h3v3.5H5v3H1.5V5h-3V1.5H-5Z"];

const hueOf = (series) => `--hue: var(--series-${series % 5})`;
const threeDigits = (value) => String(Number(Number(value).toPrecision(3)));

function mark(series, x, y, title) {
  return svg("path", { class: "mark", style: hueOf(series), d: MARKS[series % MARKS.length],
                       transform: `translate(${x} ${y})` }, title && svg("title", {}, title));
}

function seriesKey(series, label) {
  return html("span", {}, svg("svg", { class: "key", width: 10, height: 10 }, mark(series, 5, 5)),
              label);
}

function logScale(values, from, to) {
  const low = values.reduce((a, b) => Math.min(a, b)) / 1.5;
  const high = values.reduce((a, b) => Math.max(a, b)) * 1.5;
  const decades = Math.log10(high / low);
  const steps = decades < 2.5 ? [1, 2, 5] : [1];
  const ticks = [];
  for (let power = Math.floor(Math.log10(low)); power <= Math.log10(high); ++power) {
    ticks.push(...steps.map((step) => step * 10 ** power));
  }
  return { ticks: ticks.filter((tick) => tick >= low && tick <= high),
           place: (value) => from + (to - from) * Math.log10(value / low) / decades };
}

// Points are {series, x, y, title}, and perhaps the interval {low, high} of y. An axis is
// {title, spell}, and `even` is a y to draw a line at.
function scatterPlot({ title, points, across, up, even }) {
  points = points.filter(({ x, y }) => [x, y].every((value) => value > 0 && value < Infinity));
  if (!points.length) return "";
  const [left, right, top, bottom] = [62, 590, 8, 258];
  const x = logScale(points.map((point) => point.x), left, right);
  const y = logScale([...points.map((point) => point.y), even ?? points[0].y], bottom, top);
  const level = (value, name) =>
    svg("line", { class: name, x1: left, x2: right, y1: y.place(value), y2: y.place(value) });
  const label = (text, attributes) => svg("text", { "text-anchor": "middle", ...attributes }, text);
  const within = (value) => Math.min(bottom, Math.max(top, y.place(value)));
  return html("figure.card.stack", {}, html("h3", {}, title),
    svg("svg", { class: "plot", viewBox: "0 0 600 298", role: "img", "aria-label": title },
      x.ticks.map((tick) => [
        svg("line", { x1: x.place(tick), x2: x.place(tick), y1: top, y2: bottom }),
        label(across.spell(tick), { x: x.place(tick), y: bottom + 16 })]),
      y.ticks.map((tick) => [level(tick),
        label(up.spell(tick), { x: left - 6, y: y.place(tick) + 4, "text-anchor": "end" })]),
      even && level(even, "even"),
      label(across.title, { x: (left + right) / 2, y: 294 }),
      label(up.title, { transform: `translate(11 ${(top + bottom) / 2}) rotate(-90)` }),
      points.map((point) => [
        point.low > 0 && point.high > 0 &&
          svg("line", { class: "interval", style: hueOf(point.series), x1: x.place(point.x),
                        x2: x.place(point.x), y1: within(point.low), y2: within(point.high) }),
        mark(point.series, x.place(point.x), y.place(point.y), point.title)])));
}
