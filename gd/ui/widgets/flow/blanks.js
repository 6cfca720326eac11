// The boxes of an exercise. The server marks them; the browser keeps what is typed, so that a late
// reply, another page or a reload cannot take it away.
const SAID = { right: "right", carried: "follows from an earlier slip", wrong: "wrong", unreadable: "not a number" };

class Blanks {
  constructor(root, name, labels, typed, turnTo) {
    Object.assign(this, { name, boxes: new Map(), store: `gd answers ${name}`, said: root.querySelector(".said") });
    let kept = typed;
    try { kept = JSON.parse(sessionStorage.getItem(this.store)) ?? typed; } catch { /* storage may be forbidden */ }
    const inputs = Object.entries(labels).map(([key, words], i) => {
      const [label, input] = ["label", "input"].map((tag) => document.createElement(tag));
      const className = key.startsWith("∂") ? "gradient" : "value";
      Object.assign(input, { className, value: Object.hasOwn(kept, key) ? kept[key] : "", ariaLabel: words, placeholder: key, maxLength: 60, autocomplete: "off", enterKeyHint: "next" });
      input.onfocus = () => turnTo(i);
      input.oninput = () => { this.keep(); this.showMarks(); };
      input.onchange = () => this.send((this.last = key));
      input.onkeydown = (event) => {
        if (event.key === "Enter") inputs[i + 1] ? inputs[i + 1].focus() : input.blur();
        event.stopPropagation(); // Streamlit has shortcuts of its own, and cannot see this box
      };
      label.append(input);
      this.boxes.set(key, label);
      return input;
    });
    root.querySelector(".blanks").replaceChildren(...this.boxes.values());
    turnTo(0);
  }

  get typed() {
    return Object.fromEntries([...this.boxes].map(([key, box]) => [key, box.firstChild.value]).filter(([, text]) => text));
  }

  keep() {
    try { sessionStorage.setItem(this.store, JSON.stringify(this.typed)); } catch { /* the server has them too */ }
  }

  // Each message holds every answer, so none depends on an earlier one having arrived.
  send() {
    this.report("answers", { name: this.name, typed: this.typed });
  }

  hear(marked, marks, report) {
    Object.assign(this, { marked: new Map(Object.entries(marked)), marks: new Map(Object.entries(marks)), report });
    this.showMarks();
    const isUnheard = ([key, box]) => !box.matches(":focus-within") && box.firstChild.value !== (this.marked.get(key) ?? "");
    clearTimeout(this.reminder);
    if ([...this.boxes].some(isUnheard)) this.reminder = setTimeout(() => this.send(), this.hasHeard ? 3000 : 0);
    this.hasHeard = true;
  }

  // A mark stands only beside the very text that it was given for.
  showMarks() {
    for (const [key, box] of this.boxes) {
      const mark = box.firstChild.value === this.marked.get(key) && this.marks.get(key);
      if (mark) box.dataset.mark = mark; else delete box.dataset.mark;
      box.title = box.firstChild.ariaLabel + (mark ? `: ${SAID[mark]}` : "");
      box.firstChild.ariaInvalid = mark === "wrong" || mark === "unreadable";
      if (mark && key === this.last) this.said.textContent = box.title;
    }
  }
}
