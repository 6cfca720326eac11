// Draws the layers of gd/charts/layer.py as SVG. Marks that look alike share one path, and only
// what has changed is touched. A `view` turns shares of the two axes into pixels.

function svgElement(parent, tag, attributes = {}) {
  const made = parent.appendChild(document.createElementNS("http://www.w3.org/2000/svg", tag));
  return setAttributes(made, attributes);
}

function setAttributes(element, attributes) {
  const known = (element.known ??= {});
  for (const name in attributes) {
    if (known[name] === attributes[name]) continue;
    known[name] = attributes[name];
    if (name === "text") element.textContent = attributes[name];
    else element.setAttribute(name, attributes[name]);
  }
  return element;
}

// An unseen backdrop. Whenever what is painted changes its bounds, a browser sorts the whole page into layers again.
function holdBounds(group) {
  svgElement(group, "rect", { x: "-5%", y: "-5%", width: "110%", height: "110%", "fill-opacity": 0 });
}

const spot = (x, y) => `${Math.round(x * 10) / 10} ${Math.round(y * 10) / 10}`;
const corners = (text) => text.match(/-?[\d.]+/g).map(Number);
const SHAPES = {
  square: "-.9 -.9 .9 -.9 .9 .9 -.9 .9",
  diamond: "-1.2 0 0 -1.2 1.2 0 0 1.2",
  "triangle-up": "0 -1.2 1.15 .8 -1.15 .8",
  "triangle-down": "0 1.2 -1.15 -.8 1.15 -.8",
  cross: "-1 -.3 -.3 -.3 -.3 -1 .3 -1 .3 -.3 1 -.3 1 .3 .3 .3 .3 1 -.3 1 -.3 .3 -1 .3",
};

function symbol(shape, x, y, radius, degrees = 0) {
  if (shape === "circle") {
    const r = Math.round(radius * 10) / 10;
    return `M${spot(x - r, y)}a${r} ${r} 0 1 1 ${2 * r} 0a${r} ${r} 0 1 1 ${-2 * r} 0z`;
  }
  if (shape === "ring") { // the inner circle winds the other way, which leaves it empty
    return symbol("circle", x, y, radius) + symbol("circle", x, y, 0.65 * radius).replaceAll(" 0 1 1 ", " 0 1 0 ");
  }
  const points = (symbol[shape] ??= corners(SHAPES[shape] ?? shape));
  const [cos, sin] = [Math.cos, Math.sin].map((part) => radius * part((degrees * Math.PI) / 180));
  let path = "";
  for (let i = 0; i < points.length; i += 2) {
    const [a, b] = [points[i], points[i + 1]];
    path += (i ? "L" : "M") + spot(x + a * cos - b * sin, y + a * sin + b * cos);
  }
  return `${path}z`;
}

// Where a value lies on an axis, from 0 to 1, and back.
function scaleOf([title, low, high, log]) {
  const [from, to] = log ? [Math.log(low), Math.log(high)] : [low, high];
  const near = (share) => Math.max(-1e4, Math.min(share, 1e4));
  return {
    title,
    share: (value) => near(((log ? Math.log(Math.max(value, 0)) : value) - from) / (to - from)),
    value: (share) => (log ? Math.exp(from + share * (to - from)) : from + share * (to - from)),
    // A value in no more digits than a pointer can mean.
    rounded(share) {
      const decimals = log ? 0 : 2 - Math.floor(Math.log10((high - low) / 2));
      const value = this.value(share);
      return Number((log ? value : Math.round(value * 10 ** decimals) / 10 ** decimals).toPrecision(log ? 3 : 14));
    },
  };
}

class FlatView {
  constructor(width, height) {
    Object.assign(this, { width, height });
  }
  place(u, v) {
    return [u * this.width, (1 - v) * this.height];
  }
  shares(x, y) {
    return [x / this.width, 1 - y / this.height];
  }
  bearing(u, v, degrees) {
    return degrees;
  }
  // Extends a pen's line to a place. One that is not a number lifts the pen.
  lineTo(pen, u, v) {
    const [x, y] = this.place(u, v);
    if (Number.isNaN(x + y)) return void (pen.at = null);
    if (pen.at && Math.abs(x - pen.at[0]) + Math.abs(y - pen.at[1]) < 0.7) return;
    pen.seen += (pen.at ? "L" : "M") + spot(x, y);
    pen.at = [x, y];
  }
}

const LOOKS = ["color", "fill", "stroke", "opacity", "fillOpacity", "strokeWidth"];
const GLIDING = new Set(["x", "y", "x2", "y2"]);

class Marks {
  constructor(parent, layer, x, y, zoom) {
    Object.assign(this, layer, { x, y, zoom, group: svgElement(parent, "g"), pool: [] });
    this.moves = Object.values(this.columns).some((column) => column.frames > 1);
    this.varies = LOOKS.filter((name) => name in this.columns);
    if (this.moves || this.columns.from_frame) holdBounds(this.group);
    else if (this.mark === "point" && this.rows > 40) this.group.style.willChange = "transform"; // painted once
  }

  // A column or a style, as a function of the row at the present moment.
  reader(name, otherwise) {
    const column = this.columns[name];
    if (!column) {
      const value = this.style[name] ?? otherwise;
      return () => value;
    }
    const { values, words, frames, shared } = column;
    const width = values.length / frames, stride = shared || width === 1 ? 0 : 1;
    const now = Math.min(this.frame, frames - 1) * width, next = Math.min(this.frame + 1, frames - 1) * width;
    if (words) return (row) => words[values[now + row * stride]];
    const blend = GLIDING.has(name) && next > now ? this.blend : 0;
    // Places glide between frames. The clock rests only on whole frames, where they are exact.
    return blend
      ? (row) => values[now + row * stride] * (1 - blend) + values[next + row * stride] * blend
      : (row) => values[now + row * stride];
  }

  draw(clock, view) {
    const at = this.moves || this.columns.from_frame ? clock * (this.style.frameParts ?? 1) : 0;
    if (at === this.at && view === this.view) return;
    if (view !== this.view || this.moves) this.traced = null;
    Object.assign(this, { at, view, frame: Math.floor(at), blend: at % 1, used: 0 });
    this.scale = this.zoom * (this.style.shrinks ? Math.max(0.45, Math.min(view.width / 480, 1)) : 1);
    const [x, y] = [this.reader("x"), this.reader("y")];
    this.u = (row) => this.x.share(x(row));
    this.v = (row) => this.y.share(y(row));
    this.appears = this.reader("from_frame", 0);
    this[this.mark]();
    for (const spare of this.pool.splice(this.used)) spare.remove();
  }

  put(tag, attributes) {
    this.pool[this.used] ??= svgElement(this.group, tag);
    setAttributes(this.pool[this.used++], attributes);
  }

  look(row) {
    const [color, fill, stroke, opacity = 1, fillOpacity = opacity, width] = LOOKS.map((name) => this.reader(name)(row));
    const solid = this.mark === "rect" || this.mark === "text" || this.style.filled;
    return {
      fill: fill ?? (solid ? (color ?? "currentColor") : "none"),
      stroke: stroke ?? (solid || fill ? "none" : (color ?? "currentColor")),
      "stroke-width": this.scale * (width ?? (this.mark === "rule" || this.mark === "rect" ? 1 : 2)),
      "stroke-dasharray": this.style.strokeDash?.map((part) => part * this.zoom).join(" ") ?? "none",
      "stroke-linecap": this.style.strokeDash ? "butt" : "round",
      "fill-opacity": fillOpacity,
      "stroke-opacity": opacity,
    };
  }

  // Calls `add(pen, row)` for each row that has appeared, with one pen for each look.
  pens(add, apartBy = []) {
    const pens = new Map(), readers = [...this.varies, ...apartBy].map((name) => this.reader(name));
    for (let row = 0; row < this.rows; row++) {
      if (this.appears(row) > this.frame) continue;
      let key = "";
      for (const read of readers) key += `${read(row)} `;
      if (!pens.has(key)) pens.set(key, { look: this.look(row), seen: "", hidden: "", extra: "" });
      add(pens.get(key), row);
    }
    return [...pens.values()];
  }

  // In 3-D, what lies behind a hill shows faintly through it.
  paint(pens) {
    for (const { look, seen, hidden } of pens) {
      if (this.style.halo) {
        const halo = { stroke: "var(--halo)", "stroke-width": look["stroke-width"] + 2, "stroke-opacity": 0.7 };
        this.put("path", { ...look, ...halo, d: seen });
      }
      if (this.view.hides) this.put("path", { ...look, "stroke-opacity": 0.3, "fill-opacity": 0.4, d: hidden });
      this.put("path", { ...look, d: seen });
    }
  }

  // Each series is traced once. A growing line is then a longer and longer part of that text.
  line() {
    const [appears, frame] = [this.appears, this.frame];
    if (!this.traced) {
      this.appears = () => 0;
      this.traced = this.pens((pen, row) => {
        this.view.lineTo(pen, this.u(row), this.v(row));
        (pen.stops ??= []).push([row, pen.seen.length, pen.hidden.length]);
      }, ["series"]);
      this.appears = appears;
    }
    this.paint(this.traced.map(({ look, seen, hidden, stops }) => {
      const last = stops.findLastIndex(([row]) => appears(row) <= frame);
      const [row, seenTo, hiddenTo] = stops[last] ?? [0, 0, 0];
      const pen = { look, seen: seen.slice(0, seenTo), hidden: hidden.slice(0, hiddenTo) };
      const [next, after] = [stops[last + 1]?.[0], stops[last + 2]?.[0]];
      if (last >= 0 && this.blend && next && appears(next) === frame + 1 && !(after && appears(after) === frame + 1)) {
        const towards = (name) => this[name].share(this.reader(name)(row) * (1 - this.blend) + this.reader(name)(next) * this.blend);
        this.view.lineTo(pen, this.u(row), this.v(row));
        this.view.lineTo(pen, towards("x"), towards("y"));
      }
      return pen;
    }));
  }

  point() {
    const [size, shape, angle, dy] = [this.reader("size", 30), this.reader("shape", "circle"), this.reader("angle", 0), this.reader("dy", 0)];
    const pens = this.pens((pen, row) => {
      const [u, v] = [this.u(row), this.v(row)];
      const [x, y, hidden] = this.view.place(u, v);
      if (!(u > -0.02 && u < 1.02 && v > -0.02 && v < 1.02) || Number.isNaN(x)) return;
      const radius = (this.scale * Math.sqrt(size(row))) / 2, round = shape(row) === "circle";
      const turned = round ? 0 : angle(row) && this.view.bearing(u, v, angle(row));
      pen[hidden ? "hidden" : "seen"] += symbol(shape(row), x, y + dy(row) * this.zoom, radius, turned);
      if (this.style.ball && round) pen.extra += symbol("circle", x - radius / 3, y + dy(row) * this.zoom - radius / 3, radius / 3.5);
    });
    this.paint(pens);
    if (this.style.ball) this.paint(pens.map((pen) => ({ look: { ...pen.look, fill: "#fff9", stroke: "none" }, seen: pen.extra, hidden: "" })));
  }

  ends() {
    const [x2, y2] = ["x", "y"].map((name) => this.reader(this.columns[`${name}2`] ? `${name}2` : name));
    return (row) => [this.u(row), this.v(row), this.x.share(x2(row)), this.y.share(y2(row))];
  }

  rule() {
    const ends = this.ends(), head = this.style.head * this.zoom;
    const pens = this.pens((pen, row) => {
      let [u, v, u2, v2] = ends(row);
      if (head) {
        const [[x, y], [x2, y2]] = [this.view.place(0.2 * u + 0.8 * u2, 0.2 * v + 0.8 * v2), this.view.place(u2, v2)];
        const length = 5 * Math.hypot(x2 - x, y2 - y), size = Math.min(head, 0.7 * length);
        if (length > 1) {
          pen.extra += symbol("0 0 .42 1 -.42 1", x2, y2, size, (Math.atan2(x2 - x, y - y2) * 180) / Math.PI);
          [u2, v2] = [u2 + ((u - u2) * size) / length, v2 + ((v - v2) * size) / length];
        }
      }
      pen.at = null;
      this.view.lineTo(pen, u, v);
      this.view.lineTo(pen, u2, v2);
    });
    this.paint(pens);
    if (head) this.paint(pens.map(({ look, extra }) => ({ look: { ...look, fill: look.stroke, "stroke-width": 0.5 }, seen: extra, hidden: "" })));
  }

  rect() {
    const ends = this.ends(), radius = this.style.cornerRadius ?? 0;
    this.paint(this.pens((pen, row) => {
      const [u, v, u2, v2] = ends(row);
      const [left, top] = this.view.place(Math.min(u, u2), Math.max(v, v2));
      const [right, bottom] = this.view.place(Math.max(u, u2), Math.min(v, v2));
      if (Number.isNaN(left + top + right + bottom)) return;
      const r = Math.min(radius, (right - left) / 2, (bottom - top) / 2);
      const turn = (x, y) => (r ? `a${r} ${r} 0 0 1 ${x * r} ${y * r}` : "");
      pen.seen += `M${spot(left + r, top)}L${spot(right - r, top)}${turn(1, 1)}L${spot(right, bottom - r)}${turn(-1, 1)}`
        + `L${spot(left + r, bottom)}${turn(-1, -1)}L${spot(left, top + r)}${turn(1, -1)}z`;
    }));
  }

  text() {
    const [text, size, angle, dx, dy] = [this.reader("text"), this.reader("fontSize", 12), this.reader("angle", 0), this.reader("dx", 0), this.reader("dy", 0)];
    const [align, largest] = [this.reader("align"), this.view.width / (this.style.lettersAcross ?? 1)];
    for (let row = 0; row < this.rows; row++) {
      const [x, y] = this.view.place(this.u(row), this.v(row));
      const isShown = this.appears(row) <= this.frame && !Number.isNaN(x + y);
      const look = this.look(row);
      this.put("text", {
        text: isShown ? text(row) : "",
        fill: look.fill,
        "fill-opacity": look["fill-opacity"],
        "font-size": Math.min(size(row) * this.zoom, largest),
        "font-weight": this.style.fontWeight ?? "normal",
        "text-anchor": { left: "start", right: "end" }[align(row)] ?? "middle",
        "dominant-baseline": "central",
        "stroke": this.style.halo ? "var(--paper)" : "none",
        "stroke-width": 3,
        "paint-order": "stroke",
        transform: isShown ? `translate(${spot(x, y)}) rotate(${angle(row)}) translate(${spot(dx(row) * this.zoom, dy(row) * this.zoom)})` : "",
      });
    }
  }

  // The row nearest to a pixel, among those that answer to the pointer.
  nearest(px, py) {
    if (!this.view || !(this.style.tooltip || this.columns.pick)) return null;
    const ends = this.ends();
    let best = null;
    for (let row = 0; row < this.rows; row++) {
      if (this.appears(row) > this.frame) continue;
      const [u, v, u2, v2] = ends(row);
      const [[x, y], [x2, y2]] = [this.view.place(u, v), this.view.place(u2, v2)];
      const inside = (px - x) * (px - x2) <= 0 && (py - y) * (py - y2) <= 0;
      const distance = this.mark === "rect" ? (inside ? 9 : Infinity) : Math.hypot((x + x2) / 2 - px, (y + y2) / 2 - py);
      if (distance < (best?.distance ?? 12 * this.zoom)) best = { distance, row };
    }
    const read = (name) => this.reader(name)(best.row);
    return best && { ...best, x: read("x"), y: read("y"), note: read("note"), pick: read("pick"), tooltip: this.style.tooltip };
  }
}

// A model's answer over the plane, on a canvas under the marks.
class ImageMarks {
  constructor(parent, layer, canvas) {
    const edge = { fill: "none", stroke: "currentColor", "stroke-width": 1.5, "stroke-linecap": "round", "vector-effect": "non-scaling-stroke" };
    Object.assign(this, { canvas, style: {}, shading: new Shading(layer.packed), group: svgElement(parent, "path", edge) });
  }
  draw(clock, view) {
    if (clock !== this.at) this.shading.paint(this.canvas, (this.at = clock));
    setAttributes(this.group, { d: this.shading.edge, transform: `scale(${view.width} ${view.height})` });
  }
  nearest() {
    return null;
  }
}
