// Plots that sit in table rows, so that every mark stands beside its figures.

/** A scale over the values whose ends and ticks are round numbers. */
function scaleOver(values, ticksWanted = 5) {
  const [least, most] = [smallest(values), largest(values)];
  const rough = (most - least || 0.01) / ticksWanted;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough * 0.999);
  const first = Math.floor(least / step + 1e-9);
  const steps = Math.max(1, Math.ceil(most / step - 1e-9) - first);
  const share = (value) => (value / step - first) / steps;
  return {
    ticks: Array.from({ length: steps + 1 }, (_, at) => (first + at) * step),
    share,
    x: (value) => `${100 * share(value)}%`,
  };
}

const tickText = (value) => `${Number(value.toPrecision(6))}`.replace("-", "−");

function axisColumn(scale, factor = 100) {
  const label = (tick) => svg("text", { x: scale.x(tick), y: "75%" }, tickText(factor * tick));
  return html("td.plot", svg("svg.axis", { "aria-hidden": true }, scale.ticks.map(label)));
}

function plotCell(scale, ...marks) {
  const grid = scale.ticks.map((tick) => {
    const x = scale.x(tick);
    return svg(tick ? "line.grid" : "line.zero", { x1: x, x2: x, y1: 0, y2: "100%" });
  });
  return html("td.plot", svg("svg", { "aria-hidden": true }, grid, marks));
}

function range(scale, ends, kind = "interval") {
  return ends && svg(`line.${kind}`, { x1: scale.x(ends[0]), x2: scale.x(ends[1]), y1: "50%", y2: "50%" });
}

function dot(scale, value, isFilled = true) {
  const radius = isFilled ? 5 : 5.5;
  return svg(isFilled ? "circle.dot" : "circle.ring", { cx: scale.x(value), cy: "50%", r: radius });
}

function stroke(scale, value, title) {
  const x = scale.x(value);
  return svg("line.stroke", { x1: x, x2: x, y1: "28%", y2: "72%" }, svg("title", title));
}

/** A legend's entry, with the mark that `draw` puts at 0.5 on a scale from 0 to 1. */
function legendKey(draw, ...text) {
  const sample = svg("svg", { "aria-hidden": true }, draw(scaleOver([0, 1])));
  return html("span.key", sample, html("span", text));
}

const legend = (...keys) => html("p.legend", keys);
const dotKey = (text, isFilled = true) => legendKey((scale) => dot(scale, 0.5, isFilled), text);
const rangeKey = (text) => legendKey((scale) => range(scale, [0.1, 0.9]), text);
const strokeKey = (text) => legendKey((scale) => stroke(scale, 0.5), text);

/** The frame of a chart with two axes. `marks(x, y)` draws in it. */
function chart({ height, across, up, xName, yName, description }, marks) {
  const [width, left, right, top, bottom] = [440, 56, 16, 12, 42];
  const x = (value) => left + across.share(value) * (width - left - right);
  const y = (value) => height - bottom - up.share(value) * (height - top - bottom);
  return svg(
    "svg.curve",
    { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": description },
    up.ticks.map((tick) => [
      svg(tick ? "line.grid" : "line.zero", { x1: left, x2: width - right, y1: y(tick), y2: y(tick) }),
      svg("text.end", { x: left - 8, y: y(tick) + 4 }, tickText(tick)),
    ]),
    across.ticks.map((tick) => svg("text", { x: x(tick), y: height - bottom + 18 }, tickText(tick))),
    svg("text", { x: (left + width - right) / 2, y: height - 4 }, xName),
    svg("text", { transform: `translate(12 ${(top + height - bottom) / 2}) rotate(-90)` }, yName),
    marks(x, y),
  );
}

function lineChart(samples, xName, yName) {
  const across = scaleOver(samples.map((sample) => sample[xName]), Math.min(5, samples.length - 1));
  const up = scaleOver([0, ...samples.map((sample) => sample[yName])], 4);
  const ends = [samples[0], samples.at(-1)].map((sample) => sample[yName].toPrecision(3));
  return chart({ height: 220, across, up, xName, yName, description: `${yName} from ${ends.join(" to ")}` }, (x, y) => {
    const corners = samples.map((sample) => [x(sample[xName]), y(sample[yName])]);
    const [cx, cy] = corners.at(-1);
    return [svg("polyline", { points: corners.join(" ") }), svg("circle.dot", { cx, cy, r: 3.5 })];
  });
}
