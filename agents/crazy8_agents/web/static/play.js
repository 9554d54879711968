// The live table. The server holds the game; this shows its state and asks for one change at a time.
"use strict";

const LONGEST_FLIGHT_MS = 380;
const BUTTONS = {
  [DRAW]: { key: "d", name: (frame) => (frame.penalty ? `Take ${frame.penalty}` : "Draw") },
  [PASS]: { key: "p", name: (frame) => ({ add: "That's all", announce: "Stay silent" })[frame.phase] ?? "Pass" },
  [ANNOUNCE]: { key: "l", name: () => "Last card!" },
};

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

class LiveTable {
  constructor() {
    this.table = new CardTable(find(".felt"), (action) => this.move(action));
    this.setup = new SetupDialog(async (table) => {
      await this.catchUp();
      await this.change("deal", table);
    });
    this.busy = false;

    const pace = find("#pace");
    pace.value = localStorage.getItem("pace") ?? pace.value;
    pace.onchange = () => localStorage.setItem("pace", pace.value);
    find("#new-game").onclick = () => this.setup.open(this.state);
    find("#show-rules").onclick = () => showRules(this.state.rules);
    find("#show-record").onclick = () =>
      this.attempt(async () => showRecord(await api("record"), (name) => this.reviewButton(name, "Review")));
    document.addEventListener("keydown", (event) => this.press(event));
    // Another tab may have played on meanwhile.
    document.addEventListener("visibilitychange", () => document.hidden || this.attempt(() => this.catchUp()));
    this.attempt(() => this.catchUp());
  }

  get pace() {
    return Number(find("#pace").value);
  }

  /** Do some work with the server. If another tab got there first, show what it did; if it fails, say why. */
  async attempt(work) {
    try {
      await work().catch((error) => (error.status === 409 ? this.catchUp() : Promise.reject(error)));
    } catch (error) {
      const again = make("button", { onclick: () => this.attempt(work) }, "Try again");
      fill(find("#problem"), error.message, again).hidden = false;
    }
  }

  async catchUp() {
    const state = await api("state");
    if (state.version !== this.state?.version) this.show(state, false);
  }

  async change(name, body = {}) {
    const { game_id, version } = this.state;
    const state = await api(name, name === "deal" ? { ...body, after: game_id } : { ...body, version });
    state.frame.dealt ||= name === "deal";
    this.show(state, name !== "hint");
  }

  /** The same for a click, of which a second is dropped while the first is on its way. */
  async click(name, body) {
    if (this.busy) return;
    this.busy = true;
    await this.attempt(() => this.change(name, body));
    this.busy = false;
  }

  move(action) {
    const { awaited, frame } = this.state;
    if (awaited !== "person") return;
    if (frame.legal.includes(action)) return this.click("move", { action });
    find(`.near [data-card="${action}"]`).animate({ rotate: ["0deg", "-5deg", "5deg", "0deg"] }, 220);
  }

  /** Ask for the agents' next move at once, so that they think while the last one sinks in. */
  async followAgents() {
    const { version, frame } = this.state;
    const drawing = frame.events.at(-1)?.action === DRAW && frame.events.at(-1).seat === frame.player;
    const [state] = await Promise.all([api("advance", { version }), sleep(drawing ? this.pace / 2 : this.pace)]);
    if (this.state.version === version) this.show(state, true);
  }

  show(state, moving) {
    const sameSeats = state.players.length === this.state?.players.length;
    const { frame, rules, hint, awaited } = (this.state = state);
    const labels = Object.fromEntries(Object.entries(hint?.chances ?? {}).map(([action, p]) => [action, percent(p)]));
    const duration = moving && sameSeats ? Math.min(0.7 * this.pace, LONGEST_FLIGHT_MS) : 0;
    this.table.show(frame, rules, { bottom: state.seat, labels, duration });
    this.table.say(...this.prompt());
    fill(this.table.choices, this.choices(labels));
    showRecords(frame, state.sheet, rules);
    this.showHint();

    find("#rules").textContent = rules.is_match ? `Hand ${frame.hand_number} · ${rules.name}` : rules.name;
    fill(find("#problem"), state.save_error).hidden = !state.save_error;
    document.body.classList.toggle("thinking", awaited === "agent");
    Object.assign(document.body.dataset, { awaited, version: state.version });
    if (awaited === "agent") this.attempt(() => this.followAgents());
    if (frame.hand_over) find(".choices .primary").focus({ preventScroll: true });
  }

  prompt() {
    const { frame, awaited, seat } = this.state;
    const { status, scoring } = frame.words;
    const [task, fit] = [frame.words.task, frame.words.fit].map(withTens);
    if (awaited === "person") {
      if (frame.phase !== "play" || frame.penalty) return ["Your turn", task[0].toUpperCase() + task.slice(1)];
      return ["Your turn", frame.legal[0] < NUM_CARDS ? `Play ${fit}` : `No card fits: you need ${fit}`];
    }
    const alone = frame.winners.length === 1 && frame.winners[0] === seat && !frame.truncated;
    return [alone ? "You win!" : status, scoring];
  }

  choices(labels) {
    const { frame, awaited, saved_as } = this.state;
    const button = (description, key, onclick, ...content) =>
      make(description, { "data-key": key, onclick }, ...content, key && make("kbd", {}, key.toUpperCase()));
    if (awaited === "deal") return [button("button.primary", null, () => this.click("advance"), "Next hand")];
    if (awaited === "nobody") {
      const again = button("button.primary", null, () => this.click("deal", sameTable(this.state)), "Play again");
      return [again, saved_as && this.reviewButton(saved_as, "Review this game")];
    }
    if (awaited === "agent") return [];

    const forAction = (action) => {
      const label = action in labels && make("span.label", {}, labels[action]);
      const urged = action === ANNOUNCE || frame.legal.length === 1;
      const node = isCall(action)
        ? button("button.call", `${action - CALL + 1}`, () => this.move(action), suitIcon(action - CALL), label)
        : button(urged ? "button.primary" : "button", BUTTONS[action].key, () => this.move(action), BUTTONS[action].name(frame), label);
      node.dataset.action = action;
      return node;
    };
    const askForHint = ({ currentTarget }) => {
      currentTarget.textContent = "Thinking…";
      this.click("hint");
    };
    const worthAHint = frame.legal.length > 1 && !this.state.hint;
    return [...frame.legal.filter((action) => action >= NUM_CARDS).map(forAction), worthAHint && button("button", "h", askForHint, "Hint")];
  }

  /** The analysis takes seconds, so the button waits for it, and then opens the page that the server has kept. */
  reviewButton(name, text) {
    const path = `/games/${encodeURIComponent(name)}.html`;
    const open = async () => {
      Object.assign(button, { disabled: true, textContent: "Analysing…" });
      await this.attempt(async () => {
        await request(path);
        location.assign(path);
      });
      Object.assign(button, { disabled: false, textContent: text });
      button.closest("dialog")?.close();
    };
    const button = make("button", { onclick: open }, text);
    return button;
  }

  showHint() {
    const { hint, rules } = this.state;
    find("#hint").hidden = !hint;
    if (!hint) return;
    find(`[data-action="${hint.action}"]`).classList.add("advised");
    fill(
      find("#hint"),
      make("h2", {}, "Hint"),
      make("p", {}, make("b", {}, hint.adviser), " would choose ", actionInText(hint.action, rules)),
      hint.chances && make("p.note", {}, "How likely its network is to make each move, before any search:"),
      hint.chances && chanceBars(hint.chances, { [hint.action]: "advised" }, rules),
    );
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || find("dialog[open]") || event.target.matches("select")) return;
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (step) {
      const moves = [...document.querySelectorAll(".near [data-action]"), ...this.table.choices.children];
      const place = moves.indexOf(document.activeElement);
      moves.at(place < 0 ? Math.min(step, 0) : (place + step) % moves.length)?.focus();
      event.preventDefault();
    } else if (!event.repeat) {
      find(`[data-key="${CSS.escape(event.key.toLowerCase())}"]`)?.click();
    }
  }
}

new LiveTable();
