// Where everything stands in a box of this size. As many units are shown as can be made out.
function layOut({ layers, normalisation }, width, height, editable) {
  const letters = Math.max(12, Math.min(width / 36, height / 26, 19));
  const gap = width / layers.length;
  const button = Math.min(letters * 1.85, gap / 2 - 1);
  const stacked = editable && gap < 2 * button + 2.4 * letters; // the buttons go under the count
  const top = editable ? (stacked ? 1.3 * letters + button : button) + 3 : 1.6 * letters;
  const skips = layers.some((layer) => layer.residual) ? 1.5 * letters : 0;
  // The buttons for layers stay in the corner under the outputs, so that a second click finds them.
  const cornerIsFree = !skips && width / (layers.length - 1) > 9 * letters && layers.at(-1).size <= 3;
  const room = height - top - skips - (editable && !cornerIsFree ? letters * 1.85 + 2 : 0);
  const fitting = Math.max(3, Math.floor(room / 17));
  const counts = layers.map(({ size, names }) => Math.min(names.length, size > fitting ? fitting - 1 : fitting));
  const rows = layers.map(({ size }, i) => counts[i] + (counts[i] < size ? 0.8 : 0));
  // A layer with few units has larger ones.
  const pitches = rows.map((count) => Math.min(room / count, (2.6 * room) / Math.max(...rows), gap * 1.1, 110));
  const sides = pitches.map((pitch) => 2 * Math.floor(Math.min(pitch * 0.92, gap * 0.6) / 2));
  const edge = Math.max(Math.max(sides[0], sides.at(-1)) / 2 + 2, Math.min(gap / 2, 1.9 * letters));
  const columns = layers.map((layer, depth) => {
    const x = Math.round(edge + ((width - 2 * edge) * depth) / (layers.length - 1));
    const [pitch, side] = [pitches[depth], sides[depth]];
    const first = top + (room - pitch * (rows[depth] - 1)) / 2;
    const units = layer.names.slice(0, counts[depth]).map((name, index) => (
      { depth, index, name, side, x, y: Math.round(first + pitch * index) }
    ));
    const hidden = depth > 0 && depth < layers.length - 1;
    const bar = hidden && normalisation ? Math.max(3, Math.min(side / 6, 7)) : 0;
    return { ...layer, x, side, units, hidden, bar, left: x - side / 2 - (bar && bar + 2) };
  });
  const edges = columns.slice(1).flatMap((column, depth) =>
    column.units.flatMap((to) => columns[depth].units.map((from) => ({
      from, to, x1: from.x + from.side / 2, x2: column.left,
      place: to.index * columns[depth].names.length + from.index,
    }))),
  );
  return { width, height, letters, button, stacked, top, floor: top + room, columns, edges };
}
