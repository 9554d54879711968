// Steps through a finished game, whose frames are packed into the page.

const STEP_MS = 320;
const AUTOPLAY_MS = 900;

class ReplayViewer {
  constructor(game) {
    Object.assign(this, game);
    this.index = 0;
    this.timer = null;
    this.table = new CardTable(find(".felt"));
    this.names = this.frames[0].seats.map((seat) => seat.name);
    this.costly = (this.analysis?.costly ?? []).map((move) => ({ ...move, index: this.frameBefore(move.number) }));

    document.title = `${this.names.join(", ")} · Crazy Eights`;
    this.buildControls();
    if (this.analysis) this.buildAnalysis();
    this.go(0);
  }

  /** The frame in which the action with this number (from 1) is about to be made. */
  frameBefore(number) {
    return this.frames.findLastIndex((frame) => frame.number === number - 1);
  }

  buildControls() {
    const viewer = find("#viewer");
    viewer.append(...this.names.map((name, seat) => new Option(`Seen by ${name}`, seat, false, seat === this.seat)));
    viewer.onchange = () => {
      this.seat = viewer.value === "" ? null : Number(viewer.value);
      this.go(this.index);
    };
    find("#back").hidden = !(document.referrer && history.length > 1 && window.top === window);
    find("#back").onclick = () => history.back();
    find("#download").hidden = !location.protocol.startsWith("http");
    const scrubber = find("#scrubber");
    scrubber.max = this.frames.length - 1;
    scrubber.oninput = () => this.jump(scrubber.valueAsNumber);

    const commands = {
      Home: () => this.jump(0),
      ArrowLeft: () => this.jump(this.index - 1),
      " ": () => this.autoplay(this.timer === null),
      ArrowRight: () => this.jump(this.index + 1),
      End: () => this.jump(Infinity),
    };
    for (const button of document.querySelectorAll("[data-key]")) button.onclick = commands[button.dataset.key];
    document.addEventListener("keydown", (event) => {
      const taken = event.target === viewer || (event.key === " " && event.target.matches("button, summary"));
      if (taken || event.altKey || event.ctrlKey || event.metaKey || !(event.key in commands)) return;
      event.preventDefault();
      commands[event.key]();
    });
  }

  buildAnalysis() {
    const { agent, playout_agent, playouts, margin, win_chances } = this.analysis;
    document.body.classList.add("analysed");
    const chances = this.frames.map((frame) => win_chances[frame.number]);
    const legend = make("span.legend", {}, `chance of winning, from 0 to 100% (±${percent(margin)})`);
    const graph = chanceGraph(chances, this.frames, this.costly, (index) => this.jump(index));
    fill(find("#graph"), legend, graph).hidden = false;
    find("#costly").hidden = false;
    fill(find("#costly ol"), this.costly.map((move, rank) => this.costlyMove(move, rank)));
    find("#costly > p").hidden = this.costly.length > 0;
    find("#method").textContent =
      `${playout_agent} played each position out ${countOf(playouts, "time")} in every seat, with the hands as they lay ` +
      `and the stock shuffled. Each point of the graph is good to ±${percent(margin)}. The moves that looked worst ` +
      `were played out again, and are marked only if the loss stood clear of the noise. This is hindsight: the player ` +
      `could not see the other hands. The bars show what ${agent} makes of the player's own view.`;
  }

  costlyMove({ index, number, seat, better, cost, margin }, rank) {
    const [made, other] = [this.actions[number - 1], better].map((action) => actionInText(action, this.rules));
    const button = make(
      "button",
      { onclick: () => this.jump(index), "data-index": index },
      make("span.rank", { "--colour": seatColour(seat) }, `${rank + 1}`),
      make("span", {}, make("b", {}, this.names[seat]), " chose ", made, " over ", other),
      make("span.cost", {}, `−${percent(cost)}`, make("small", {}, `±${percent(margin)}`)),
    );
    return make("li", {}, button);
  }

  autoplay(on) {
    clearInterval(this.timer);
    const step = () => (this.index + 1 < this.frames.length ? this.go(this.index + 1) : this.autoplay(false));
    this.timer = on ? setInterval(step, AUTOPLAY_MS) : null;
    find("#autoplay").textContent = on ? "Pause" : "Play";
    if (on) this.go(this.index + 1 < this.frames.length ? this.index + 1 : 0);
  }

  jump(index) {
    this.autoplay(false);
    this.go(Math.max(0, Math.min(index, this.frames.length - 1)));
  }

  /** The frame that the chosen seat sees. Another seat's cards show only once it has stopped adding to them. */
  seenAt(index) {
    const hidden = (frame) => this.seat !== null && frame.phase === "add" && frame.player !== this.seat;
    while (hidden(this.frames[index])) index -= 1;
    return this.frames[index];
  }

  go(index) {
    const frame = this.seenAt(index);
    const stepped = index === this.index + 1 && frame === this.frames[index];
    this.index = index;
    const isOpen = (seat) => this.seat === null || seat === this.seat;
    this.table.show(frame, this.rules, { bottom: this.seat ?? 0, isOpen, duration: stepped ? STEP_MS : 0 });
    this.table.say(frame.words.status, frame.words.scoring);
    showRecords(frame, this.sheet.slice(0, frame.hand_number - !frame.counted), this.rules);

    find("#scrubber").value = index;
    const hand = this.rules.is_match ? `Hand ${frame.hand_number} · ` : "";
    find("#rules").textContent = hand + this.rules.name;
    find("#place").textContent = `move ${this.frames[index].number} of ${this.actions.length}`;
    this.showDecision(frame, isOpen(frame.player));
    if (this.analysis) this.showChances(frame);
  }

  showDecision(frame, open) {
    const made = frame.hand_over ? undefined : this.actions[frame.number];
    const heading = make("h2", {}, "Next move");
    if (made === undefined || !open) {
      const why = made === undefined ? "None in this hand." : `${this.names[frame.player]} decides, out of your sight.`;
      fill(find("#decision"), heading, make("p.note", {}, why));
      return;
    }
    const hinted = this.hints.includes(frame.number + 1) && ", after a hint";
    const only = frame.legal.length === 1 && frame.legal[0] === made;
    const lines = [make("p", {}, make("b", {}, this.names[frame.player]), only ? " had no choice: " : " chose ", actionInText(made, this.rules), hinted)];
    const chances = this.analysis?.move_chances[frame.number];
    if (chances && !only) {
      const costly = this.costly.find((move) => move.index === this.index);
      const notes = { [made]: "chosen", ...(costly && { [costly.better]: `wins ${percent(costly.cost)} more` }) };
      const { agent, by_network } = this.analysis;
      const legend = by_network ? `How the network of ${agent} weighs each move:` : `How likely ${agent} is to make each move:`;
      lines.push(make("p.note", {}, legend), chanceBars(chances, notes, this.rules));
    }
    fill(find("#decision"), heading, lines);
  }

  showChances(frame) {
    const chances = this.analysis.win_chances[frame.number];
    this.table.seats.forEach((node, seat) => {
      const badge = make("span.badge.chance", { title: "chance of winning" }, percent(chances[seat]));
      node.querySelector(".badges").append(badge);
    });
    find("#graph").style.setProperty("--across", this.index / Math.max(this.frames.length - 1, 1));
    for (const line of document.querySelectorAll("#graph .chance")) {
      const seat = Number(line.dataset.seat);
      line.classList.toggle("faint", this.names.length > 4 && seat !== (this.seat ?? frame.player));
    }
    for (const button of document.querySelectorAll("#costly button")) {
      button.ariaCurrent = Number(button.dataset.index) === this.index;
    }
  }
}

async function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

unpack(find("#game").textContent).then((game) => new ReplayViewer(game));
