// A tile holds one picture, with its title, tools and legend. It shares out the room among them.

function fillLegend(legend, entries) {
  legend.replaceChildren(...entries.map(([name, colour, shape]) => {
    const entry = document.createElement("div");
    const isLine = shape === "line" || shape === "dashed";
    const line = { d: "M2 6h16", stroke: colour, "stroke-width": 4, ...(shape === "dashed" ? { "stroke-dasharray": "4 2" } : { "stroke-linecap": "round" }) };
    svgElement(svgElement(entry, "svg", { viewBox: "0 0 20 12" }), "path", isLine ? line : { d: symbol(shape, 12, 6, 4.5), fill: colour });
    entry.append(Object.assign(document.createElement("span"), { textContent: name, title: name }));
    return entry;
  }));
}

// The stage takes the height that is left in the window under whatever stands above it.
function measureRoom(tile) {
  const stage = tile.closest(".st-key-theatre"), page = tile.closest("[data-testid=stMain]");
  if (!stage || !page) return; // the page may have been left already
  stage.style.setProperty("--above", `${Math.round(stage.getBoundingClientRect().top + page.scrollTop)}px`);
}

function mountTile({ parentElement, data: bytes, setTriggerValue }) {
  const root = parentElement.querySelector(".gd-tile"), tile = root.closest("[class*=st-key-tile_]");
  // New data runs this again with no cleanup, and so does the same data at each run of the page.
  if (root.bytes?.length === bytes.length && root.bytes.every((byte, i) => byte === bytes[i])) return root.stop;
  root.stop?.();
  const stopping = new AbortController(), { signal } = stopping, data = unpack(bytes), { zoom } = data;
  const part = (name) => root.querySelector(`.gd-${name}`), on = (target, name, listener) => target.addEventListener(name, listener, { signal });
  const figure = data.motion.length ? unpack(data.motion) : null, ground = data.relief.length ? unpack(data.relief) : null;
  const plot = figure && new Plot(part("plot"), figure, ground, zoom, signal);

  part("title").textContent = data.title;
  part("enlarge").hidden = !data.enlarges;
  const isGuest = tile.matches(".st-key-tile_guest");
  part("enlarge").title = isGuest ? "Put it back" : "Make this the main picture";
  part("enlarge").ariaLabel = isGuest ? "Put it back" : `Enlarge: ${data.title || data.description}`;
  part("enlarge").onclick = () => {
    setTriggerValue("enlarge", true);
    tile.closest("[data-testid=stMain]").scrollTo({ top: 0, behavior: "smooth" });
  };
  const [label, isOn, help] = data.switch ?? [];
  Object.assign(part("switch"), { hidden: !label, textContent: label, ariaPressed: isOn, title: help });
  part("switch").onclick = () => setTriggerValue("switch", !isOn);
  for (const button of root.querySelectorAll("[data-format]")) button.onclick = () => download(tile, data.description, button.dataset.format);
  tile.style.setProperty("--picture-zoom", zoom);
  fillLegend(part("legend"), figure?.legend ?? data.legend);
  root.classList.toggle("gd-solid", Boolean(ground));
  Object.assign(part("plot"), { hidden: !figure, tabIndex: ground ? 0 : -1, role: ground ? "application" : "presentation" });
  part("plot").ariaLabel = ground ? `${data.description}, in 3-D. Drag it, or use the arrow keys, to turn it.` : null;

  function layOut() {
    measureRoom(tile);
    const room = part("room"), side = (name) => zoom * (!figure || (ground && name !== "right") ? 0 : figure.margins[name]);
    const [left, right, top, bottom] = ["left", "right", "top", "bottom"].map(side);
    let [width, height] = [room.clientWidth - left - right, room.clientHeight - top - bottom].map((size) => Math.max(Math.floor(size), 20));
    if (data.square && !ground) width = height = Math.min(width, height);
    const [outerWidth, outerHeight] = [width + left + right, height + top + bottom];
    const box = { left: Math.round((room.clientWidth - outerWidth) / 2), top: room.offsetTop, width: outerWidth, height: outerHeight };
    for (const name in box) tile.style.setProperty(`--picture-${name}`, `${box[name]}px`);
    part("legend").style.translate = `0 ${Math.min(outerHeight - room.clientHeight, 0)}px`;
    Object.assign(part("plot").style, { left: `${box.left + left}px`, top: `${top}px`, width: `${width}px`, height: `${height}px` });
    if (plot && (plot.width !== width || plot.height !== height)) plot.resize(width, height);
  }
  const paper = () => tile.style.setProperty("--paper", getComputedStyle(root).getPropertyValue("--st-background-color"));
  const [sizes, theme] = [new ResizeObserver(layOut), new MutationObserver(paper)];
  for (const watched of [part("room"), tile.closest("[data-testid=stMainBlockContainer]")]) if (watched) sizes.observe(watched);
  theme.observe(tile.closest(".stApp") ?? tile, { attributeFilter: ["class"] });
  paper();

  if (plot) {
    // What is out of sight is not drawn. The play bar repeats the time, so it soon catches up.
    let isInSight = true;
    const sight = new IntersectionObserver((changes) => (isInSight = changes.at(-1).isIntersecting));
    sight.observe(root);
    signal.onabort = () => sight.disconnect();
    on(window, "gdframe", ({ detail }) => isInSight && plot.draw(detail));
    on(window, "gddrag", ({ detail }) => plot.preview(detail));
    plot.clock = window.gdClock;
    plot.preview(window.gdDrag);

    const tip = part("tip");
    on(tile, "pointermove", (event) => {
      const { words, pick, isMark } = event.buttons ? {} : plot.find(event), box = root.getBoundingClientRect();
      tile.style.cursor = pick && data.picks ? (isMark ? "pointer" : "crosshair") : "";
      Object.assign(tip, { hidden: !words, textContent: words ?? "" });
      if (!words) return;
      tip.style.left = `${Math.max(0, Math.min(event.clientX - box.left + 12, box.width - tip.offsetWidth))}px`;
      tip.style.top = `${event.clientY - box.top + 16}px`;
    });
    on(tile, "pointerleave", () => (tip.hidden = true));
    // Quick clicks reach the server as one message, so each has its time, and the last few are sent.
    on(tile, "click", (event) => {
      const { pick } = plot.find(event);
      if (!pick || !data.picks || (ground && part("plot").dragged)) return;
      root.picks = [...(root.picks ?? []).filter(([time]) => time > Date.now() - 10000), [Date.now(), pick]];
      setTriggerValue("picks", root.picks);
    });
  }
  layOut();

  root.bytes = bytes;
  return (root.stop = () => {
    for (const watcher of [sizes, theme]) watcher.disconnect();
    root.bytes = null;
    stopping.abort();
  });
}

// This script is sent once a page. The components that need it wait for it, as `using` has them do.
export default function () {
  window.gdPlayer = { mountTile, keepPreview };
  window.dispatchEvent(new Event("gdplayer"));
}
