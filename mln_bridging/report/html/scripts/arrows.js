// Links drawn over a text. They run between the lines and down the margin, never through words.

const LANES = 5;
const LANE_WIDTH = 7;
const BEND = 6;
// How far from the words each kind of link runs, so that two of them never coincide.
const CLEARANCE = { gold: 13, predicted: 8, sibling: 8 };

function arrowKey(kind, text) {
  const sample = svg("svg", { "aria-hidden": true, viewBox: "0 0 30 14" }, arrow(kind, [[1, 7], [29, 7]]));
  return html("span.key.long", sample, text);
}

/**
 * Draws links of the form { kind, from, to, lane, isFaint } between elements.
 * `margin` is the x at which the text begins.
 */
function drawArrows(canvas, links, margin) {
  const origin = canvas.getBoundingClientRect();
  const box = (element) => {
    const { left, width, top, bottom } = element.getClientRects()[0];
    return { x: left + width / 2 - origin.left, top: top - origin.top, bottom: bottom - origin.top };
  };
  const drawn = links.map(({ kind, from, to, lane, isFaint }) => {
    const corners = route(box(from), box(to), kind, margin - origin.left - 10 - (lane % LANES) * LANE_WIDTH);
    return svg(isFaint ? "g.faint" : "g", arrow(kind, corners));
  });
  fill(canvas, drawn);
}

function route(from, to, kind, laneX) {
  const shift = kind === "gold" ? 5 : 0;
  const [fromX, toX, clearance] = [from.x + shift, to.x + shift, CLEARANCE[kind]];
  const above = from.top - clearance;
  const start = [[fromX, from.top], [fromX, above]];
  const height = from.bottom - from.top;
  if (Math.abs(from.top - to.top) < height) return [...start, [toX, above], [toX, to.top]];
  const isLineAbove = to.bottom < from.top && from.top - to.bottom < 2 * height;
  if (isLineAbove) return [...start, [toX, above], [toX, to.bottom]];
  const over = to.top - clearance;
  return [...start, [laneX, above], [laneX, over], [toX, over], [toX, to.top]];
}

/** A line through the corners, with round bends and a head at the last. */
function arrow(kind, corners) {
  const toward = ([x, y], [otherX, otherY], most) => {
    const length = Math.hypot(otherX - x, otherY - y) || 1;
    const share = Math.min(most, length / 2) / length;
    return [x + (otherX - x) * share, y + (otherY - y) * share];
  };
  // Drawn from the head, so that the dots of links that merge fall on one another.
  const way = corners.toReversed();
  const bends = way.slice(1, -1).map((corner, at) => {
    return `L${toward(corner, way[at], BEND)} Q${corner} ${toward(corner, way[at + 2], BEND)}`;
  });
  const [[x, y], [beforeX, beforeY]] = way;
  const angle = (Math.atan2(y - beforeY, x - beforeX) * 180) / Math.PI;
  return svg(
    `g.arrow.${kind}`,
    svg("path.shaft", { d: `M${x},${y} ${bends.join(" ")} L${corners[0]}` }),
    svg("path.tip", { d: "M0,0 L-6,-3.5 L-6,3.5 Z", transform: `translate(${x} ${y}) rotate(${angle})` }),
  );
}
