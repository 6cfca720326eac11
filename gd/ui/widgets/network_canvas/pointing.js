// The unit, the note or the nearest edge under the pointer.
function under(network, { columns, edges, floor, letters }, x, y) {
  for (const column of columns) {
    const unit = column.units.find((unit) => Math.abs(unit.y - y) <= column.side / 2 + 1);
    if (unit && Math.abs(x - column.x) <= column.side / 2 + 1) return unit;
    if (unit && column.bar && x >= column.left - 1 && x < column.x) return { ...network.normalisation, x, y };
    if (column.residual && y > floor && y < floor + 1.5 * letters && x < column.x) return { ...network.skip, x, y };
  }
  let [nearest, least] = [null, 6];
  for (const edge of edges) {
    const [dx, dy] = [edge.x2 - edge.x1, edge.to.y - edge.from.y];
    const away = Math.abs(dy * (x - edge.x1) - dx * (y - edge.from.y)) / Math.hypot(dx, dy);
    if (x >= edge.x1 && x <= edge.x2 && away < least) [nearest, least] = [edge, away];
  }
  return nearest;
}

// The unit that an arrow key leads to.
function neighbour({ columns }, pointed, key) {
  const move = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[key];
  if (!move) return undefined;
  if (!pointed?.name) return columns[0].units[0];
  const { units } = columns[pointed.depth + move[0]] ?? columns[pointed.depth];
  return units[Math.max(0, Math.min(pointed.index + move[1], units.length - 1))];
}

// A number to as many places as are known of it, which depends on the largest sent with it.
function spelled(number, largest) {
  const places = 2 - Math.floor(Math.log10(largest || 1));
  return (places < 0 || places > 8 ? number.toExponential(1) : number.toFixed(places)).replace("-", "−");
}

function fillTip(tip, network, pointed, frame) {
  const [heading, canvas, words] = tip.children;
  let [title, text] = [pointed.name ?? pointed.title, pointed.text ?? ""];
  canvas.hidden = !pointed.name;
  if (pointed.from) {
    const track = network.weights[pointed.from.depth];
    const [{ scale }] = track[Math.min(Math.floor(frame), track.length - 1)];
    title = `Weight ${spelled(weightAt(network, pointed, frame), scale)}`;
    text = `${pointed.from.name} → ${pointed.to.name}`;
  } else if (!canvas.hidden) {
    const side = (canvas.width = canvas.height = 480);
    const pen = canvas.getContext("2d");
    pen.fillStyle = "#88888826";
    pen.fillRect(0, 0, side, side);
    const scale = paintUnit(pen, network, pointed, frame, 0, 0, side);
    Object.assign(pen, { strokeStyle: "#fff", lineWidth: 1.2 });
    for (const [x, y, colour] of network.dots) {
      pen.beginPath();
      pen.arc(x * side, (1 - y) * side, 4, 0, 2 * Math.PI);
      pen.fillStyle = colour;
      pen.fill();
      pen.stroke();
    }
    const { meaning } = network.layers[pointed.depth], sized = pointed.depth < network.layers.length - 1;
    text = `${meaning}${sized ? `, by up to ${spelled(scale, 1.01 * scale)}` : ""}. ${network.across}`;
  }
  if (heading.textContent !== title) heading.textContent = title;
  words.textContent = text;
}

// Beside a place in the window, on the side that has room.
function placeTip(tip, x, y, clearance) {
  const { width, height } = tip.getBoundingClientRect();
  const beside = [x - clearance - width, x + clearance].find((left) => left >= 0 && left + width <= innerWidth);
  const top = beside === undefined ? (y > innerHeight / 2 ? y - clearance - height : y + clearance) : y - height / 2;
  tip.style.left = `${beside ?? (innerWidth - width) / 2}px`;
  tip.style.top = `${Math.max(4, Math.min(top, innerHeight - height - 4))}px`;
}
