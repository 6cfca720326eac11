// The ground of gd/charts/ground.py in three dimensions, on a plain canvas: it needs no GPU.
// Each column of pixels is a slice through the ground, walked from near to far.
const TALL = 0.44, TOP = 4095; // the highest lift, as a share of the ground's side and as sent

// A view as marks.js wants it. `turn` and `tilt` are in radians.
class ReliefView {
  hides = true;

  constructor(ground, width, height, { turn, tilt }) {
    Object.assign(this, { ground, width, height, side: ground.lifts.shape[0] });
    [this.cos, this.sin, this.along, this.up] = [Math.cos(turn), Math.sin(turn), Math.sin(tilt), Math.cos(tilt)];
    this.scale = Math.min(width / 1.43, (height - 30) / (1.4 * this.along + TALL * this.up));
    this.middle = height / 2 - 15; // the labels under the floor need the rest
  }

  // A point in space as [x, y, depth]. `lift` runs from 0 to 1.
  project(u, v, lift) {
    const across = (u - 0.5) * this.cos - (v - 0.5) * this.sin, depth = (u - 0.5) * this.sin + (v - 0.5) * this.cos;
    return [this.width / 2 + this.scale * across, this.middle - this.scale * (depth * this.along + (lift - 0.5) * TALL * this.up), depth];
  }

  lift(u, v) {
    const { side, ground: { lifts } } = this;
    if (!(u >= 0 && u <= 1 && v >= 0 && v <= 1)) return NaN;
    const [a, b] = [u, v].map((share) => Math.min(share * (side - 1), side - 1.001));
    const i = Math.floor(b) * side + Math.floor(a), s = a % 1, t = b % 1;
    const [p, q, r, w] = [lifts[i], lifts[i + 1], lifts[i + side], lifts[i + side + 1]];
    return p && q && r && w ? ((p + (q - p) * s) * (1 - t) + (r + (w - r) * s) * t) / TOP : NaN;
  }

  depthAt(x, y) {
    const [column, row] = [Math.floor(x * this.detail), Math.floor(y * this.detail)];
    return column >= 0 && column < this.columns ? (this.depths[row * this.columns + column] ?? Infinity) : Infinity;
  }

  place(u, v) {
    const [x, y, depth] = this.project(u, v, this.lift(u, v));
    return [x, y, this.depthAt(x, y - 2) < depth - 0.04];
  }

  shares(x, y) {
    const [across, depth] = [(x - this.width / 2) / this.scale, this.depthAt(x, y)];
    return [0.5 + across * this.cos + depth * this.sin, 0.5 - across * this.sin + depth * this.cos];
  }

  bearing(u, v, degrees) {
    const radians = (degrees * Math.PI) / 180;
    const [[x, y], [x2, y2]] = [this.project(u, v, 0), this.project(u + Math.sin(radians), v + Math.cos(radians), 0)];
    return (Math.atan2(x2 - x, y - y2) * 180) / Math.PI;
  }

  // A line is draped over the ground, and ends at its edge.
  lineTo(pen, u, v) {
    const from = pen.at;
    if (Number.isNaN(u + v)) return void (pen.at = null);
    if (!from) return void Object.assign(pen, { at: [u, v], down: null });
    const [du, dv] = [u - from[0], v - from[1]];
    if ((Math.abs(du) + Math.abs(dv)) * this.scale < 0.7) return;
    pen.at = [u, v];
    const [enters, leaves] = crossing(from[0], du, from[1], dv, 0, 1);
    const [first, last] = [Math.max(enters, 0), Math.min(leaves, 1)];
    if (!(first < last)) return void (pen.down = null);
    const pieces = Math.ceil(Math.hypot(du, dv) * (last - first) * 36);
    for (let i = pen.down && !first ? 1 : 0; i <= pieces; i++) {
      const t = first + ((last - first) * i) / pieces, within = (share) => Math.max(0, Math.min(share, 1));
      const [x, y, hidden] = this.place(within(from[0] + t * du), within(from[1] + t * dv));
      const [part, here] = [hidden ? "hidden" : "seen", Number.isNaN(y) ? null : spot(x, y)];
      if (here && pen.down && i) pen[part] += (pen.part === part ? "" : `M${pen.down}`) + `L${here}`;
      pen.part = here && pen.down && i ? part : null;
      pen.down = here;
    }
    if (last < 1) pen.down = null;
  }

  // How brightly each point of the grid is lit, from the viewer's upper left.
  light() {
    const { side, cos, sin, ground: { lifts } } = this, light = new Float32Array(side * side);
    const [lu, lv, lz] = [-0.5 * cos - 0.3 * sin, 0.5 * sin - 0.3 * cos, 0.81], steep = (TALL * (side - 1)) / TOP;
    for (let row = 0, i = 0; row < side; row++) {
      for (let column = 0; column < side; column++, i++) {
        const left = column ? 1 : 0, right = column < side - 1 ? 1 : 0, below = row ? 1 : 0, above = row < side - 1 ? 1 : 0;
        const du = (steep * ((lifts[i + right] || lifts[i]) - (lifts[i - left] || lifts[i]))) / (left + right);
        const dv = (steep * ((lifts[i + above * side] || lifts[i]) - (lifts[i - below * side] || lifts[i]))) / (below + above);
        light[i] = 0.64 + (0.38 * (lz - du * lu - dv * lv)) / Math.sqrt(1 + du * du + dv * dv);
      }
    }
    return light;
  }

  // `detail` is canvas pixels to a pixel of the page.
  paint(canvas, detail) {
    const columns = Math.max(Math.round(this.width * detail), 1), rows = Math.max(Math.round(this.height * detail), 1);
    const { side, cos, sin, ground: { lifts } } = this, { colours, bands } = (this.ground.shades ??= shadesOf(this.ground));
    const image = new ImageData(columns, rows), pixels = new Uint32Array(image.data.buffer), light = this.light();
    const depths = new Float32Array(columns * rows).fill(Infinity), banded = new Uint8Array(columns * rows);
    const scale = this.scale * detail, along = scale * this.along, up = (scale * TALL * this.up) / TOP, far = side - 1.001;
    const middle = this.middle * detail + (up * TOP) / 2, stride = 0.5 / Math.min(side, scale / 3);
    for (let column = 0; column < columns; column++) {
      const across = (column + 0.5 - columns / 2) / scale, u0 = 0.5 + across * cos, v0 = 0.5 - across * sin;
      const [near, end] = crossing(u0, sin, v0, cos, 0, 1);
      const steps = Math.ceil((end - near) / stride);
      let lastY = NaN, lastLift = 0, lastLight = 0;
      for (let step = 0; step <= steps && near < end; step++) {
        const depth = near + ((end - near) * step) / steps;
        const a = Math.max(0, (u0 + depth * sin) * far), b = Math.max(0, (v0 + depth * cos) * far);
        const i = (b | 0) * side + (a | 0), s = a - (a | 0), t = b - (b | 0);
        const p = lifts[i], q = lifts[i + 1], r = lifts[i + side], w = lifts[i + side + 1];
        if (!(p && q && r && w)) { lastY = NaN; continue; }
        const lift = (p + (q - p) * s) * (1 - t) + (r + (w - r) * s) * t, y = middle - depth * along - lift * up;
        const lit = (light[i] + (light[i + 1] - light[i]) * s) * (1 - t) + (light[i + side] + (light[i + side + 1] - light[i + side]) * s) * t;
        const underside = y > lastY, to = Math.min(underside ? y : lastY, rows);
        for (let row = Math.max(Math.ceil(underside ? lastY : y), 0); row < to; row++) {
          const pixel = row * columns + column;
          if (banded[pixel]) continue;
          const share = (row - lastY) / (y - lastY), level = (lastLift + (lift - lastLift) * share) | 0;
          const shade = Math.min(256, 256 * (underside ? 0.55 : lastLight + (lit - lastLight) * share)) | 0;
          pixels[pixel] = dimmed(colours[level], shade);
          banded[pixel] = bands[level];
          depths[pixel] = depth;
        }
        lastY = y, lastLift = lift, lastLight = lit;
      }
    }
    // A contour runs where neighbouring pixels lie in different bands.
    const ink = detail > 1 ? 165 : 215;
    for (let pixel = 0; pixel < pixels.length - columns; pixel++) {
      const band = banded[pixel];
      if (band && (band !== banded[pixel + 1] || band !== banded[pixel + columns])) pixels[pixel] = dimmed(pixels[pixel], ink);
    }
    Object.assign(this, { depths, detail, columns });
    if (canvas.width !== columns || canvas.height !== rows) Object.assign(canvas, { width: columns, height: rows });
    const context = canvas.getContext("2d");
    context.putImageData(image, 0, 0);
    context.setTransform(detail, 0, 0, detail, 0, 0);
    Object.assign(context, { globalCompositeOperation: "destination-over", fillStyle: "#8881", strokeStyle: "#8886" });
    const floor = new Path2D(`M${[[0, 0], [1, 0], [1, 1], [0, 1]].map(([u, v]) => this.project(u, v, 0).slice(0, 2)).join("L")}z`);
    context.stroke(floor);
    context.fill(floor);
  }

  // The axes' names and ends, along the two edges of the floor that face the viewer.
  label(group, x, y, zoom) {
    let used = 0;
    const [frontU, frontV] = [this.sin > 0 ? -0.07 : 1.07, this.cos > 0 ? -0.07 : 1.07];
    for (const share of [0, 0.5, 1]) {
      for (const [axis, u, v] of [[x, 0.04 + 0.92 * share, frontV], [y, frontU, 0.04 + 0.92 * share]]) {
        const [px, py] = this.project(u, v, 0), isName = share === 0.5;
        const text = isName ? axis.title : spell(axis.rounded(share), 4);
        const [left, right] = [px < this.width / 2 - 20, px > this.width / 2 + 20];
        const anchor = isName && left ? "end" : isName && right ? "start" : "middle";
        const style = { fill: "currentColor", "fill-opacity": isName ? 1 : 0.6, "font-size": (isName ? 14 : 11) * zoom };
        setAttributes(group.children[used++] ?? svgElement(group, "text"), { text, x: px, y: py + 5, "text-anchor": anchor, ...style });
      }
    }
  }
}

// From and to which t the point (u + t du, v + t dv) lies in the square from `low` to `high`.
function crossing(u, du, v, dv, low, high) {
  const [a, b, c, d] = [(low - u) / (du || 1e-12), (high - u) / (du || 1e-12), (low - v) / (dv || 1e-12), (high - v) / (dv || 1e-12)];
  return [Math.max(Math.min(a, b), Math.min(c, d)), Math.min(Math.max(a, b), Math.max(c, d))];
}

function dimmed(pixel, shade) {
  return 0xff000000 | ((((pixel & 0xff00ff) * shade) >>> 8) & 0xff00ff) | ((((pixel & 0xff00) * shade) >>> 8) & 0xff00);
}

// For every lift: its band, counted from 1, and its colour, which passes smoothly between the bands'.
function shadesOf({ levels, colours }) {
  const edges = [0, ...levels, TOP + 1], bands = new Uint8Array(TOP + 1), bytes = new Uint8Array(4 * bands.length);
  const channels = colours.map((colour) => [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16)));
  for (let lift = 0, band = 0; lift <= TOP; lift++) {
    while (lift >= edges[band + 1]) band++;
    const place = Math.max(0, band + (lift - edges[band]) / (edges[band + 1] - edges[band]) - 0.5);
    const [low, high] = [0, 1].map((next) => channels[Math.min(Math.floor(place) + next, channels.length - 1)]);
    bytes.set(low.map((value, i) => value + (high[i] - value) * (place % 1)), 4 * lift);
    bands[lift] = band + 1;
  }
  return { bands, colours: new Uint32Array(bytes.buffer) };
}

// Turns the ground by dragging, and by the arrow keys while it has the focus.
function turnable(plot, angles, redraw, signal) {
  let held = null, resting;
  function turn(right, down) {
    angles.turn += right;
    angles.tilt = Math.max(0.2, Math.min(angles.tilt + down, Math.PI / 2));
    redraw(true);
    clearTimeout(resting);
    resting = setTimeout(() => signal.aborted || redraw(false), 160);
  }
  const on = (name, listener) => plot.addEventListener(name, listener, { signal });
  on("pointerdown", (event) => {
    held = event;
    plot.dragged = false;
    plot.setPointerCapture(event.pointerId);
  });
  on("pointermove", (event) => {
    if (!held || !event.buttons) return void (held = null);
    const [right, down] = [event.clientX - held.clientX, event.clientY - held.clientY];
    if (!plot.dragged && Math.hypot(right, down) < 4) return;
    [held, plot.dragged] = [event, true];
    turn(right / 130, down / 200);
  });
  on("keydown", (event) => {
    const by = { ArrowLeft: [-0.13, 0], ArrowRight: [0.13, 0], ArrowUp: [0, -0.08], ArrowDown: [0, 0.08] }[event.key];
    if (!by || event.altKey || event.metaKey) return;
    event.preventDefault();
    turn(...by);
  });
}
