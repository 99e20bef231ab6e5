// Geometry, in a result's terms: a box is [left, top, right, bottom], and a polygon is parts, rings and points.
const rectangle = ([l, t, r, b]) => [[[[l, t], [r, t], [r, b], [l, b], [l, t]]]];
const around = (boxes) => [0, 1, 2, 3].map((side) => Math[side < 2 ? "min" : "max"](...boxes.map((box) => box[side])));
const edgesOf = (ring) => ring.slice(1).map((to, index) => [ring[index], to]);
const pathOf = (polygon) => polygon.flat().map((ring) => `M${ring.join(" ")}Z`).join("");
// Positive for a ring that runs clockwise on the screen.
const signedArea = (ring) => edgesOf(ring).reduce((sum, [[x, y], [u, v]]) => sum + (x * v - u * y) / 2, 0);

function areaOf(polygon) {
  const signed = polygon.flatMap((rings) => rings.map((ring, at) => Math.abs(signedArea(ring)) * (at ? -1 : 1)));
  return signed.reduce((sum, area) => sum + area, 0);
}

function encloses(rings, x, y) {
  const crosses = ([[a, b], [c, d]]) => b > y !== d > y && x < a + ((y - b) * (c - a)) / (d - b);
  return rings.flatMap(edgesOf).filter(crosses).length % 2 === 1;
}

// `box`, cut into cells at every corner of `polygon`, and whether the polygon covers each.
function gridOf(polygon, box) {
  const [xs, ys] = [0, 1].map((axis) => {
    const cuts = polygon.flat(2).map((point) => point[axis]).filter((at) => box[axis] < at && at < box[axis + 2]);
    return [...new Set([box[axis], ...cuts, box[axis + 2]])].sort((a, b) => a - b);
  });
  const covers = (x, y) => polygon.some((rings) => encloses(rings, x + 0.5, y + 0.5));
  return { xs, ys, cells: ys.slice(0, -1).map((y) => xs.slice(0, -1).map((x) => covers(x, y))) };
}

// The rings around a grid's covered cells: clockwise for an outline, and the other way for a hole.
function ringsOf({ xs, ys, cells }) {
  const steps = [[1, 0], [0, 1], [-1, 0], [0, -1]];
  const onRight = [[0, 0], [-1, 0], [-1, -1], [0, -1]]; // the cell on the right of each step from a corner
  const covered = (x, y, way) => cells[y + onRight[way][1]]?.[x + onRight[way][0]];
  const isEdge = (x, y, way) => covered(x, y, way) && !covered(x, y, (way + 3) % 4);
  const walked = new Set();
  const rings = [];
  for (const [row, column] of ys.flatMap((_, row) => xs.map((_, column) => [row, column]))) {
    const trail = [];
    for (let [x, y, way] = [column, row, 0]; isEdge(x, y, way); ) {
      // A trail that meets itself closes a ring, as no valid ring may touch itself.
      const met = trail.findIndex((point) => point[0] === xs[x] && point[1] === ys[y]);
      if (met >= 0) rings.push(trail.splice(met));
      if (walked.has(`${x} ${y} ${way}`)) break;
      walked.add(`${x} ${y} ${way}`);
      trail.push([xs[x], ys[y]]);
      [x, y] = [x + steps[way][0], y + steps[way][1]];
      way = [1, 0, 3].map((turn) => (way + turn) % 4).find((next) => isEdge(x, y, next));
    }
  }
  return rings.map((ring) => {
    const turns = (_, at) => [0, 1].every((axis) => ring.at(at - 1)[axis] !== ring[(at + 1) % ring.length][axis]);
    const corners = ring.filter(turns);
    return [...corners, corners[0]];
  });
}

// The shape of two blocks as one: the box around both, unless one of the `others` lies in it.
function joinedShape(first, second, others) {
  const box = around([first.box, second.box]);
  const intrudes = ({ polygon }) => gridOf(polygon, box).cells.flat().includes(true);
  if (!others.some(intrudes)) return { box, polygon: rectangle(box) };
  const both = [...first.polygon, ...second.polygon];
  const slanted = both.flat().flatMap(edgesOf).some(([from, to]) => from[0] !== to[0] && from[1] !== to[1]);
  if (slanted) return { box, polygon: both };
  const rings = ringsOf(gridOf(both, box)).sort((a, b) => signedArea(a) - signedArea(b));
  const polygon = rings.filter((ring) => signedArea(ring) > 0).map((outline) => [outline]);
  for (const hole of rings.filter((ring) => signedArea(ring) < 0)) {
    // Half a pixel to the right of a ring lies the part that it belongs to.
    const [[x, y], [u, v]] = hole;
    const [dx, dy] = [Math.sign(u - x), Math.sign(v - y)];
    polygon.find(([outline]) => encloses([outline], x + (dx - dy) / 2, y + (dy + dx) / 2)).push(hole);
  }
  return { box, polygon };
}
