// Saves a tile as it stands: every drawing and canvas in it, at its place, with the legend.

function drawingsIn(node) {
  return [...(node.shadowRoot ?? node).children].flatMap((child) => {
    if (child.matches(".gd-head, [data-testid=stElementToolbar]")) return [];
    return child.matches("svg, canvas") ? [child] : drawingsIn(child);
  });
}

// A file has no style sheet and no theme, so each element takes the look that it has now.
const KEPT_STYLES = ["fill", "stroke", "fill-opacity", "stroke-opacity", "stroke-width", "stroke-linejoin", "opacity", "font-size", "font-weight", "text-anchor", "white-space"];
function frozen(drawing) {
  const copy = drawing.cloneNode(true), copies = [copy, ...copy.querySelectorAll("*")];
  [drawing, ...drawing.querySelectorAll("*")].forEach((original, i) => {
    const style = getComputedStyle(original);
    copies[i].removeAttribute("style");
    copies[i].removeAttribute("font-family");
    if (style.display === "none") copies[i].setAttribute("display", "none");
    for (const name of KEPT_STYLES) copies[i].setAttribute(name, style.getPropertyValue(name).replace(/currentcolor/i, style.color));
  });
  return copy;
}

function tileAsSvg(tile) {
  const [whole, head] = [tile, tile.querySelector(".gd-head")].map((part) => part.getBoundingClientRect());
  const [width, height, style] = [Math.ceil(whole.width), Math.ceil(whole.bottom - head.bottom), getComputedStyle(tile)];
  const page = svgElement(new DocumentFragment(), "svg", { width, height, viewBox: `0 0 ${width} ${height}`, "font-family": style.fontFamily });
  page.setAttributeNS("http://www.w3.org/XML/1998/namespace", "xml:space", "preserve");
  svgElement(page, "rect", { width, height, fill: style.getPropertyValue("--paper") });
  const placeOf = (part) => {
    const box = part.getBoundingClientRect();
    return { x: box.left - whole.left, y: box.top - head.bottom, width: box.width, height: box.height };
  };
  for (const drawing of drawingsIn(tile).filter((part) => part.getBoundingClientRect().width)) {
    if (drawing.matches("canvas")) svgElement(page, "image", { href: drawing.toDataURL(), preserveAspectRatio: "none", ...placeOf(drawing) });
    else setAttributes(page.appendChild(frozen(drawing)), { overflow: getComputedStyle(drawing).overflow, ...placeOf(drawing) });
  }
  for (const name of tile.querySelectorAll(".gd-legend span")) {
    const [{ x, y, width, height }, { color, fontSize }] = [placeOf(name), getComputedStyle(name)];
    // The page's font is not in the file, so each name is held to the room that it has here.
    svgElement(page, "text", { text: name.textContent, x, y: y + height / 2, textLength: width, lengthAdjust: "spacingAndGlyphs", fill: color, "font-size": fontSize, "dominant-baseline": "central" });
  }
  return new Blob([new XMLSerializer().serializeToString(page)], { type: "image/svg+xml" });
}

async function download(tile, name, format) {
  let file = tileAsSvg(tile);
  if (format === "png") {
    const image = Object.assign(new Image(), { src: URL.createObjectURL(file) });
    await image.decode();
    const canvas = Object.assign(document.createElement("canvas"), { width: 2 * image.width, height: 2 * image.height });
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    URL.revokeObjectURL(image.src);
    file = await new Promise((done) => canvas.toBlob(done));
  }
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file) });
  link.download = `${name.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, "-")}.${format}`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
