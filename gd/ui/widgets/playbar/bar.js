// The play bar owns the clock and announces it to every chart on the page. It holds no maths.
const PLAY = "M8 5v14l11-7z";
const PAUSE = "M7 5h4v14H7zm6 0h4v14h-4z";
const KEYS = { " ": "toggle", ArrowLeft: "back", ArrowRight: "forward", Home: "restart", End: "end" };
// What needs these keys itself: a control all of them, a picture the arrows, and a button the space bar.
const CONTROLS = "input, textarea, select, [role=slider], [role=dialog] *, [role=listbox] *";
const PICTURES = "canvas, [role=application]";
const ALSO = { " ": `button, summary, a, [role]:not(${PICTURES})`, ArrowLeft: PICTURES, ArrowRight: PICTURES };
const PHONE = matchMedia("(max-width: 768px)");
// On a phone the open sidebar covers the pictures, so the clock waits for it to close.
const isCovered = () => PHONE.matches && document.querySelector("[data-testid=stSidebar][aria-expanded=true]");

export default function ({ parentElement: root, data, setStateValue }) {
  // New data runs this again with no cleanup, so the clock lives on the element.
  const clock = (root.clock ??= {});
  clock.stop?.();
  const last = data.readouts.length - 1;
  if (clock.run !== data.run) {
    if (clock.run && PHONE.matches) document.querySelector(".st-key-theatre")?.scrollIntoView({ block: "start" });
    Object.assign(clock, { run: data.run, at: data.start, playing: data.autoplay, told: null, sought: data.seek });
    // A drag has shown the whole run, so that is how it stays.
    if (clock.dragged && !data.growing) Object.assign(clock, { at: last, playing: false });
    clock.dragged = Boolean(window.gdDrag);
  }
  const bar = root.querySelector(".bar");
  const [slider, speed, readout, main] = ["input", "select", ".readout", ".main"].map((part) =>
    root.querySelector(part),
  );
  slider.max = last;
  // Long readouts take a line of their own before they are cut short.
  readout.style.flexBasis = `${0.46 * Math.max(...data.readouts.map((words) => words.length), 40)}em`;
  bar.dataset.run = data.run;

  let shown, telling, written = 0;
  function announce() {
    const at = (window.gdClock = Math.min(clock.at, last));
    window.dispatchEvent(new CustomEvent("gdframe", { detail: at }));
    // Nobody reads sixty numbers a second, and each costs the page a layout.
    if (clock.playing && shown && performance.now() - written < 60) return;
    written = performance.now();
    const words = window.gdDrag?.readout ?? data.readouts[Math.floor(at)];
    if (words !== readout.textContent) readout.textContent = words;
    slider.value = Math.floor(at);
    // The verdict is held back until the moment that it describes.
    const gate = document.querySelector("[class*=st-key-from_frame_]");
    gate?.toggleAttribute("data-reached", !clock.dragged && at >= Number(gate.className.match(/from_frame_(\d+)/)[1]));
    if (shown === clock.playing) return;
    shown = clock.playing;
    main.ariaLabel = clock.playing ? "Pause" : "Play";
    main.querySelector("path").setAttribute("d", clock.playing ? PAUSE : PLAY);
  }

  function go(at, playing) {
    Object.assign(clock, { at: Math.max(0, Math.min(Math.floor(at), last)), playing });
    announce();
    // Python hears only of pauses, and only once the scrubbing has come to rest.
    const paused = playing ? null : clock.at;
    clearTimeout(telling);
    if (!data.report) return;
    telling = setTimeout(() => {
      if (paused !== clock.told) setStateValue("paused", { run: data.run, frame: (clock.told = paused) });
    }, 150);
  }

  const actions = {
    toggle: () => go(!clock.playing && clock.at >= last && !data.growing ? 0 : clock.at, !clock.playing),
    back: () => go(clock.at - 1, false),
    forward: () => go(clock.at + 1, false),
    restart: () => go(0, data.autoplay),
    end: () => go(last, false),
  };
  for (const button of root.querySelectorAll("button")) button.onclick = actions[button.dataset.do];
  slider.oninput = () => go(Number(slider.value), false);

  function onKey(event) {
    const target = event.composedPath()[0];
    const inBar = bar.contains(target);
    const isTheirs = inBar
      ? target === speed || (event.key === " " && target.matches("button"))
      : target.matches?.(`${CONTROLS}, ${ALSO[event.key] ?? CONTROLS}`) && !target.matches("[type=radio]");
    if (!KEYS[event.key] || isTheirs || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    actions[KEYS[event.key]]();
  }
  function onDrag({ detail }) {
    clock.dragged = Boolean(detail);
    if (detail) Object.assign(clock, { at: last, playing: false });
    announce();
  }
  window.addEventListener("keydown", onKey, true);
  window.addEventListener("gddrag", onDrag);

  let before = performance.now();
  let request = requestAnimationFrame(function tick(now) {
    // A slow or hidden tab loses time, not frames.
    const seconds = Math.max(0, Math.min(now - before, 100)) / 1000;
    before = now;
    if (clock.playing && !isCovered()) {
      // Near one frame a refresh, take exactly one: jitter would repeat some and skip others.
      const rate = data.gentle ? Math.min(data.rate, 3 + 2 * clock.at) : data.rate;
      const frames = seconds * rate * Number(speed.value);
      clock.at += Math.abs(frames - 1) < 0.25 ? 1 : frames;
      if (clock.at >= last && !data.loop) {
        clock.at = last;
        clock.playing = data.growing;
      } else if (clock.at > last + data.rate) {
        clock.at = 0;
      }
      announce();
    }
    request = requestAnimationFrame(tick);
  });
  // A chart that is built while the clock stands still must learn the frame too.
  const reminder = setInterval(announce, 120);
  if (data.seek !== null && data.seek !== clock.sought) go(data.seek, false);
  clock.sought = data.seek;
  announce();

  clock.stop = () => {
    cancelAnimationFrame(request);
    clearInterval(reminder);
    window.removeEventListener("keydown", onKey, true);
    window.removeEventListener("gddrag", onDrag);
  };
  return () => clock.stop();
}
