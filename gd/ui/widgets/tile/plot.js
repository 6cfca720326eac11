// A figure's plot: it follows the clock and a dragged control, and answers the pointer.

const GROUPED = new Intl.NumberFormat("en", { maximumSignificantDigits: 15 });
const spell = (value, digits) => {
  const short = Number(value.toPrecision(digits)), size = Math.abs(short);
  const text = size && (size < 1e-4 || size >= 1e9) ? short.toExponential() : GROUPED.format(short);
  return text.replaceAll("-", "−");
};

// Keeps the runs that were sent ahead where the dragged control finds them.
function keepPreview({ data }) {
  const ahead = unpack(data), all = (window.gdPreviews ??= {});
  all[ahead.name] = ahead;
  return () => all[ahead.name] === ahead && delete all[ahead.name];
}

class Plot {
  constructor(element, figure, ground, zoom, signal) {
    const [canvas, svg] = [element.querySelector("canvas"), element.querySelector("svg")];
    svg.replaceChildren();
    Object.assign(this, { element, canvas, figure, ground, zoom, x: scaleOf(figure.x), y: scaleOf(figure.y) });
    [this.labels, this.frame, this.key] = ["g", "svg", "g"].map((tag) => svgElement(svg, tag));
    this.layers = figure.layers.map((layer) =>
      layer.mark === "image" ? new ImageMarks(this.frame, layer, canvas) : new Marks(this.frame, layer, this.x, this.y, zoom),
    );
    // With no axes there is no edge to keep within.
    if (!figure.x[0]) this.frame.style.overflow = "visible";
    canvas.hidden = !ground && !figure.layers.some((layer) => layer.mark === "image");
    if (!ground) return;
    // The angle outlives the run, so that a changed control does not swing the picture round.
    this.angles = window.gdAngles ??= { turn: -0.5, tilt: 0.72 };
    turnable(element, this.angles, (rough) => this.survey(rough), signal);
  }

  resize(width, height) {
    Object.assign(this, { width, height });
    setAttributes(this.frame, { width, height });
    if (this.figure.key) this.drawKey();
    if (this.ground) return this.survey(false);
    this.view = new FlatView(width, height);
    this.draw();
  }

  // While it turns, the ground is drawn only as finely as this computer can keep up with.
  survey(rough) {
    this.view = new ReliefView(this.ground, this.width, this.height, this.angles);
    const began = performance.now(), detail = (window.gdDetail ??= 0.6);
    this.view.paint(this.canvas, rough ? Math.round(detail * 8) / 8 : 2);
    this.view.label(this.labels, this.x, this.y, this.zoom);
    this.draw();
    if (rough) window.gdDetail = Math.max(0.25, Math.min(detail * (performance.now() - began > 7 ? 0.85 : 1.03), 1));
  }

  // The scale of heights: a band of colour for each, with the contours' values between them.
  drawKey() {
    const { title, labels } = this.figure.key, colours = (this.ground ?? this.figure.key).colours, zoom = this.zoom;
    const [left, top] = [this.width + 8 * zoom, 20 * zoom];
    const step = ((this.ground ? 0.44 : 1) * this.height - top) / colours.length, text = { fill: "currentColor", "font-size": 11 * zoom };
    this.key.replaceChildren();
    svgElement(this.key, "text", { ...text, text: title, x: left, y: top - 8 * zoom, "font-size": 12 * zoom });
    colours.forEach((fill, i) => {
      const y = top + (colours.length - 1 - i) * step;
      svgElement(this.key, "rect", { x: left, y, width: 10 * zoom, height: step, fill });
      if (i < labels.length && i % Math.ceil((13 * zoom) / step) === 0) {
        svgElement(this.key, "text", { ...text, text: labels[i], x: left + 14 * zoom, y, "dominant-baseline": "central" });
      }
    });
  }

  // While a control is dragged, its preview stands in for the visitor's own run, and all are whole.
  preview(drag) {
    const layers = drag?.layers[this.figure.preview];
    if (layers !== this.previewed) {
      for (const marks of this.previews ?? []) marks.group.remove();
      this.previews = layers?.map((layer) => new Marks(this.frame, layer, this.x, this.y, this.zoom));
      for (const marks of this.layers) marks.group.style.display = layers && marks.style.yields ? "none" : "";
    }
    Object.assign(this, { previewed: layers, lane: drag?.lane });
    this.draw();
  }

  draw(clock = this.clock ?? 0) {
    this.clock = clock;
    if (!this.view) return;
    for (const marks of this.layers) marks.draw(this.previews ? 1e6 : clock, this.view);
    for (const marks of this.previews ?? []) marks.draw(this.lane, this.view);
  }

  // What is at a place on the screen: words for it, and what a click there picks.
  find({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect(), [px, py] = [clientX - box.left, clientY - box.top];
    if (!this.view || px < 0 || py < 0 || px > box.width || py > box.height) return {};
    const near = this.layers.map((marks) => marks.nearest(px, py)).filter(Boolean).reverse().sort((a, b) => a.distance - b.distance);
    const [u, v] = this.view.shares(px, py), isOnPlot = Number.isFinite(u + v);
    const place = (x, y, digits) => `${this.x.title} ${spell(x, digits)}, ${this.y.title} ${spell(y, digits)}`;
    const found = { pick: near.find((row) => row.pick)?.pick };
    found.isMark = Boolean(found.pick);
    if (this.figure.clickable && isOnPlot) found.pick ??= `${this.x.rounded(u)},${this.y.rounded(v)}`;
    const row = near.find((row) => row.tooltip), heights = this.figure.key?.heights;
    if (row) {
      found.words = [row.note, row.tooltip.digits && place(row.x, row.y, row.tooltip.digits)].filter(Boolean).join(": ");
    } else if (heights && isOnPlot) {
      const last = heights.shape[0] - 1, [column, line] = [Math.round(u * last), Math.round(v * last)];
      const height = heights[line * (last + 1) + column];
      found.words = `${place(this.x.rounded(column / last), this.y.rounded(line / last), 7)}: ${this.figure.key.title} ${Number.isFinite(height) ? spell(height, 5) : "undefined"}`;
    }
    return found;
  }
}
