const OPACITIES = Array.from({ length: 64 }, (_, i) => Math.round((235 * i) / 63));

// The weight on an edge at a moment. Like the curves, it glides between frames.
function weightAt({ weights }, { from, place }, frame) {
  const track = weights[from.depth];
  const known = (k) => {
    const [{ whole, scale, levels }] = track[Math.min(k, track.length - 1)];
    return (whole[place] * scale) / levels;
  };
  return known(Math.floor(frame)) * (1 - (frame % 1)) + known(Math.floor(frame) + 1) * (frame % 1);
}

// What a unit responds to: a map for two features, and otherwise a curve. Returns its largest size.
function paintUnit(pen, network, unit, frame, x, y, side) {
  const grids = network.grids[unit.depth];
  const detail = side > 100 ? 128 : side > 30 || !network.dots.length ? 40 : 16;
  const { values, scale } = grids.at(frame, unit.index, detail, true);
  if (values.length > detail) {
    const scrap = (network.scraps[`${unit.depth} ${unit.index} ${detail}`] ??= document.createElement("canvas"));
    colourIn(scrap, detail, [values], network.ramps, 1);
    pen.drawImage(scrap, x, y, side, side);
    return scale;
  }
  network.colours.forEach((colour, positive) => {
    pen.beginPath();
    pen.moveTo(x, y + side / 2);
    values.forEach((value, i) => {
      const height = positive ? Math.max(value, 0) : Math.min(value, 0);
      pen.lineTo(x + (side * i) / (detail - 1), y + side * (0.5 - 0.45 * height));
    });
    pen.lineTo(x + side, y + side / 2);
    pen.fillStyle = colour;
    pen.fill();
  });
  return scale;
}

function paintEdges(pen, network, { edges, height }, frame, pointed) {
  const thickest = Math.max(2.5, Math.min(height / 80, 7));
  for (const edge of edges) {
    const weight = weightAt(network, edge, frame);
    const size = Math.min(Math.abs(weight) / 3, 1);
    const chosen = edge === pointed || edge.from === pointed || edge.to === pointed;
    pen.globalAlpha = chosen ? 1 : (pointed?.name || pointed?.from ? 0.3 : 1) * Math.min(0.15 + 1.6 * size, 0.75);
    pen.strokeStyle = network.colours[+(weight > 0)];
    pen.lineWidth = Math.max(size * thickest, 1) + (edge === pointed ? 1.5 : 0);
    pen.beginPath();
    pen.moveTo(edge.x1, edge.from.y);
    pen.lineTo(edge.x2, edge.to.y);
    pen.stroke();
  }
  pen.globalAlpha = 1;
}

// Batch normalisation treats each unit on its own, and layer normalisation all of a layer at once.
function paintNormalisation(pen, { normalisation }, { units, left, bar, side }) {
  const spans = normalisation.whole ? [[units[0], units.at(-1)]] : units.map((unit) => [unit, unit]);
  pen.fillStyle = normalisation.colour;
  pen.beginPath();
  for (const [first, last] of spans) pen.roundRect(left, first.y - side / 2, bar, last.y - first.y + side, bar / 2);
  pen.fill();
}

// A residual connection: what leaves the layer before is added to what leaves this one.
function paintSkip(pen, { skip }, before, column, { floor, letters }) {
  const [from, to, low, radius] = [before.x + column.side / 4, column.x - column.side / 4, floor + 0.7 * letters, 0.42 * letters];
  Object.assign(pen, { strokeStyle: skip.colour, lineWidth: 2 });
  pen.beginPath();
  pen.moveTo(from, floor);
  pen.arcTo(from, low, to, low, 0.6 * letters);
  pen.lineTo(to + radius, low);
  pen.arc(to, low, radius, 0, 2 * Math.PI);
  pen.moveTo(to, low + radius);
  pen.lineTo(to, floor - 2);
  pen.stroke();
}

function paintNetwork(pen, network, layout, frame, { ink, font, pointed, widths }) {
  const { columns, letters } = layout;
  pen.clearRect(0, 0, layout.width, layout.height);
  paintEdges(pen, network, layout, frame, pointed);
  Object.assign(pen, { textAlign: "center", textBaseline: "middle", font: `${letters}px ${font}` });
  columns.forEach((column, depth) => {
    const { side } = column;
    if (column.bar) paintNormalisation(pen, network, column);
    if (column.residual) paintSkip(pen, network, columns[depth - 1], column, layout);
    for (const unit of column.units) {
      const [x, y] = [unit.x - side / 2, unit.y - side / 2];
      pen.fillStyle = "#88888826";
      pen.fillRect(x, y, side, side);
      paintUnit(pen, network, unit, frame, x, y, side);
      pen.strokeStyle = unit === pointed ? ink : "#888a";
      pen.lineWidth = unit === pointed ? 2 : 1;
      pen.strokeRect(x + 0.5, y + 0.5, side - 1, side - 1);
    }
    const roomy = layout.width / columns.length > 3.5 * letters;
    const count = column.hidden ? (widths?.[depth - 1] ?? column.size) : column.size;
    const word = column.hidden || !roomy ? "" : depth ? " out" : " in";
    pen.fillStyle = ink;
    pen.fillText(count + word, column.x, layout.stacked ? 0.7 * letters : layout.top / 2 - 1);
    const more = column.size - column.units.length;
    if (more) pen.fillText(roomy ? `${more} more` : "⋯", column.x, column.units.at(-1).y + side / 2 + 0.65 * letters);
  });
}
