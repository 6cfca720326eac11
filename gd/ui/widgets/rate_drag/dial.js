// A number that is typed or dragged. A drag shows the runs that were sent ahead, with no server.
const PATIENCE = 15000; // milliseconds

// The place in a rising list that is nearest to a value, between places if need be.
function placeOf(value, stops) {
  const above = stops.findIndex((stop) => stop >= value);
  if (above <= 0) return above ? stops.length - 1 : 0;
  return above - (stops[above] - value) / (stops[above] - stops[above - 1]);
}

function announceDrag(detail) {
  window.gdDrag = detail;
  window.dispatchEvent(new CustomEvent("gddrag", { detail }));
}

export default function ({ parentElement: root, data, setTriggerValue }) {
  const [dial, label, box, auto, slider, limit] = [".dial", "label", "#box", "button", "[type=range]", "small"].map((part) => root.querySelector(part));
  const state = (root.state ??= { sent: 0 });
  Object.assign(label, { textContent: data.label, title: data.help });
  Object.assign(auto, { hidden: data.automatic === null, disabled: data.automatic });
  slider.ariaLabel = data.dragged;

  function display(text, stops = state.stops) {
    state.stops = stops;
    box.value = state.text = box.ariaValueText = slider.ariaValueText = text;
    slider.max = stops.length - 1;
    slider.value = Math.round(placeOf(Number(text), stops));
  }

  // The server's word counts only once it has heard the visitor's last, and never under her hand.
  // A message can be lost with the connection, so it is awaited only so long.
  function follow() {
    if (state.held || state.sending || (data.heard < state.sent && Date.now() - state.sent < PATIENCE)) return;
    if (!state.typing) display(data.value, data.stops);
    const isMarked = data.limit > data.stops[0] && data.limit < data.stops.at(-1);
    dial.classList.toggle("limited", isMarked);
    dial.style.setProperty("--limit", isMarked ? placeOf(data.limit, data.stops) / (data.stops.length - 1) : 1);
    limit.textContent = isMarked ? data.limit_words : "";
    if (!state.previewing) return;
    // Each picture keeps the preview until its own new run arrives, which is about now.
    state.previewing = window.gdDrag = null;
    state.ending = setTimeout(() => window.gdDrag || announceDrag(null), 1500);
  }

  function send(text, delay = 0) {
    clearTimeout(state.sending);
    state.sending = setTimeout(() => {
      Object.assign(state, { sending: null, sent: Math.max(Date.now(), state.sent + 1) });
      setTriggerValue("set", { text, time: state.sent });
    }, delay);
  }

  box.oninput = () => (state.typing = true);
  box.onblur = () => {
    if (state.typing && box.value !== state.text) {
      display(box.value);
      send(box.value);
    }
    state.typing = false;
  };
  box.onkeydown = (event) => {
    if (event.key === "Enter") return box.onblur();
    const value = Number(box.value), up = event.key === "ArrowUp";
    if (!(up || event.key === "ArrowDown") || Number.isNaN(value)) return;
    event.preventDefault();
    // The stops of a log scale repeat in every decade, so the keys go on past the slider's ends.
    const decade = data.log && value > 0 ? Math.floor(Math.log10(value) - Math.log10(state.stops[0])) - 1 : 0;
    const stops = state.stops.map((stop) => Number((stop * 10 ** decade).toPrecision(3)));
    state.typing = false;
    display(String((up ? stops.find((stop) => stop > value) : stops.findLast((stop) => stop < value)) ?? value));
    send(box.value, 120);
  };
  auto.onclick = () => send("");

  const sidebar = root.host.closest("[data-testid=stSidebar]");
  slider.oninput = () => {
    const value = state.stops[slider.value], ahead = window.gdPreviews?.[data.name];
    const lane = ahead?.values.indexOf(value) ?? -1;
    clearTimeout(state.ending);
    Object.assign(state, { held: true, typing: false, previewing: lane >= 0 });
    display(String(value));
    if (lane < 0) return;
    sidebar?.toggleAttribute("data-dragging", true);
    announceDrag({ name: data.name, value, lane, layers: ahead.layers, readout: ahead.readouts[lane] });
  };
  function release() {
    if (!state.held) return;
    state.held = false;
    sidebar?.toggleAttribute("data-dragging", false);
    send(state.text, 60);
  }
  // A drag that ends where it began is no change, but it must end all the same.
  slider.onchange = slider.onpointerup = slider.onpointercancel = slider.onblur = release;

  follow();
  clearTimeout(state.overdue);
  state.overdue = setTimeout(follow, PATIENCE + 100);
  return () => {
    for (const timer of [state.overdue, state.ending]) clearTimeout(timer);
    if (window.gdDrag) announceDrag(null);
  };
}
