// Enlarges, blends and colours the grids of gd/charts/shading.py. It needs packing.js.

// For each of `to` places along a row of `from` values: four neighbours and their cubic weights.
const TAPS = new Map();
function taps(from, to) {
  const name = `${from} ${to}`;
  if (!TAPS.has(name)) {
    const [at, weights] = [new Int32Array(4 * to), new Float32Array(4 * to)];
    for (let i = 0; i < to; i++) {
      const place = ((i + 0.5) / to) * (from - 1);
      const [cell, t] = [Math.floor(place), place % 1];
      const w = [t * (t * (2 - t) - 1), t * t * (3 * t - 5) + 2, t * (t * (4 - 3 * t) + 1), t * t * (t - 1)];
      // Past either end, the row is taken to go straight on.
      if (cell < 1) [w[0], w[1], w[2]] = [0, w[1] + 2 * w[0], w[2] - w[0]];
      if (cell > from - 3) [w[1], w[2], w[3]] = [w[1] - w[3], w[2] + 2 * w[3], 0];
      w.forEach((weight, k) => {
        at[4 * i + k] = Math.max(0, Math.min(cell + k - 1, from - 1));
        weights[4 * i + k] = weight / 2;
      });
    }
    TAPS.set(name, [at, weights]);
  }
  return TAPS.get(name);
}

// A grid at `side` × `side`, or a single row at `side`, top row first and scaled to ±1.
function enlarged({ whole, shape: [rows, columns], levels }, side) {
  let [at, w] = taps(columns, side);
  const wide = new Float32Array(rows * side);
  for (let row = 0, i = 0; row < rows; row++) {
    for (let k = 0, r = row * columns; k < 4 * side; k += 4) {
      wide[i++] = (whole[r + at[k]] * w[k] + whole[r + at[k + 1]] * w[k + 1]
        + whole[r + at[k + 2]] * w[k + 2] + whole[r + at[k + 3]] * w[k + 3]) / levels;
    }
  }
  if (rows === 1) return wide;
  [at, w] = taps(rows, side);
  const field = new Float32Array(side * side);
  for (let k = 4 * side - 4, i = 0; k >= 0; k -= 4) {
    const a = at[k] * side, b = at[k + 1] * side, c = at[k + 2] * side, d = at[k + 3] * side;
    const wa = w[k], wb = w[k + 1], wc = w[k + 2], wd = w[k + 3];
    for (let x = 0; x < side; x++) {
      field[i++] = wide[a + x] * wa + wide[b + x] * wb + wide[c + x] * wc + wide[d + x] * wd;
    }
  }
  return field;
}

class Grids {
  constructor({ frames, tracks }) {
    Object.assign(this, { frames, keys: tracks.flatMap(readTrack), kept: new Map() });
    this.count = this.keys[0].length;
    this.end = frames.at(-1);
  }

  // A field at any moment: its `values` and its largest size. With `relative`, they are shares of it.
  at(frame, field, side, relative = false) {
    const key = Math.max(this.frames.findLastIndex((known) => known <= frame), 0);
    const next = Math.min(key + 1, this.keys.length - 1);
    const share = next > key ? (frame - this.frames[key]) / (this.frames[next] - this.frames[key]) : 0;
    const name = `${field} ${side}`;
    const old = this.kept.get(name) ?? {};
    const [a, b] = [key, next].map((k) => old[k] ?? enlarged(this.keys[k][field], side));
    const values = old.values ?? new Float32Array(a.length);
    this.kept.set(name, { [key]: a, [next]: b, values });
    const [early, late] = [this.keys[key][field].scale * (1 - share), this.keys[next][field].scale * share];
    const unit = relative ? early + late || 1 : 1;
    const wa = early / unit, wb = late / unit;
    for (let i = 0; i < values.length; i++) values[i] = a[i] * wa + b[i] * wb;
    return { values, scale: early + late };
  }
}

// The pixels of one colour at each of some opacities.
function ramp(colour, opacities) {
  const rgb = [1, 3, 5].map((i) => parseInt(colour.slice(i, i + 2), 16));
  return new Uint32Array(Uint8Array.from([...opacities].flatMap((opacity) => [...rgb, opacity])).buffer);
}

// Colours fields into a canvas: one field by its sign, and several by whichever is largest.
function colourIn(canvas, side, fields, ramps, fullest) {
  if (canvas.image?.width !== side) {
    canvas.width = canvas.height = side;
    canvas.image = new ImageData(side, side);
  }
  const pixels = new Uint32Array(canvas.image.data.buffer);
  const top = ramps[0].length - 1, stretch = top / fullest, first = fields[0], count = fields.length;
  for (let i = 0; i < pixels.length; i++) {
    let size = first[i], which = 0;
    if (count === 1) size > 0 ? (which = 1) : (size = -size);
    for (let k = 1; k < count; k++) if (fields[k][i] > size) (size = fields[k][i]), (which = k);
    size *= stretch;
    pixels[i] = ramps[which][size > top ? top : size > 0 ? size | 0 : 0];
  }
  canvas.getContext("2d").putImageData(canvas.image, 0, 0);
}

// Where a field changes sign, as an SVG path in the unit square.
function zeroLine(field, side) {
  const spot = (x, y) => `${Math.round(((x + 0.5) / side) * 4096) / 4096} ${Math.round(((y + 0.5) / side) * 4096) / 4096}`;
  let path = "";
  for (let y = 0; y < side - 1; y++) {
    for (let x = 0, i = y * side; x < side - 1; x++, i++) {
      const a = field[i], b = field[i + 1], c = field[i + side], d = field[i + side + 1];
      const up = a > 0;
      if (b > 0 === up && c > 0 === up && d > 0 === up) continue;
      const crossings = [];
      if (b > 0 !== up) crossings.push(spot(x + a / (a - b), y));
      if (b > 0 !== d > 0) crossings.push(spot(x + 1, y + b / (b - d)));
      if (c > 0 !== d > 0) crossings.push(spot(x + c / (c - d), y + 1));
      if (c > 0 !== up) crossings.push(spot(x, y + a / (a - c)));
      for (let k = 0; k < crossings.length; k += 2) path += `M${crossings[k]}L${crossings[k + 1]}`;
    }
  }
  return path;
}

class Shading {
  constructor(bytes) {
    const { grids, colours, opacities, fullest, edged } = unpack(bytes);
    Object.assign(this, { grids: new Grids(grids), fullest, edged, edge: "" });
    this.ramps = colours.map((colour) => ramp(colour, opacities));
  }

  // Fills a small canvas, to be stretched over the plot, and sets `edge` to the boundary's path.
  paint(canvas, frame) {
    const side = frame >= this.grids.end ? 288 : 96;
    const fields = Array.from({ length: this.grids.count }, (_, i) => this.grids.at(frame, i, side).values);
    colourIn(canvas, side, fields, this.ramps, this.fullest);
    this.edge = this.edged ? fields.map((field) => zeroLine(field, side)).join("") : "";
  }
}
