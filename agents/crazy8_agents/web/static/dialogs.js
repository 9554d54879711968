// Talking to the server, and the dialogs: a new game, the rules, and the person's record.
"use strict";

/** GET a path, or POST it a body. A refusal is thrown as an Error with the server's words and its status. */
async function request(path, body) {
  const post = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, body && post).catch(() => {
    throw new Error("The table does not answer. Is crazy8 play still running?");
  });
  if (response.ok) return response;
  throw Object.assign(new Error((await response.json()).error), { status: response.status });
}

const api = async (name, body) => (await request(`/api/${name}`, body)).json();

/** The table of a game as `deal` takes it. */
function sameTable({ rules, seat, players }) {
  return { options: rules.options, seat, opponents: players.filter((_, other) => other !== seat) };
}

class SetupDialog {
  /** `onDeal` is given the chosen table, and may throw a refusal. */
  constructor(onDeal) {
    this.dialog = find("#setup");
    this.fields = [...this.dialog.querySelectorAll("[name]")];
    this.players = this.dialog.querySelector("[name=num_players]");
    const kept = ["num_players", "target_score", "num_hands"];
    find("#preset").onchange = () => this.takeFromPreset((name) => !kept.includes(name));
    this.players.oninput = () => {
      if (!this.players.validity.valid) return;
      this.drawSeats(Math.min(find("#seat").selectedIndex, this.players.valueAsNumber - 1), this.opponents());
      this.takeFromPreset((name) => name === "hand_size" || name === "decks");
    };
    find("#seat").onchange = () => this.drawSeats(find("#seat").selectedIndex, this.opponents());
    find("#everyone select").onchange = ({ target }) => this.drawSeats(find("#seat").selectedIndex, [target.value]);
    this.dialog.onsubmit = (event) => {
      event.preventDefault();
      this.attempt(async () => {
        await this.filling;
        await onDeal({ options: this.options(), seat: find("#seat").selectedIndex, opponents: this.opponents() });
        this.dialog.close();
      });
    };
  }

  open(state) {
    const { options, seat, opponents } = sameTable(state);
    const preset = state.rules.name.split(",")[0];
    this.agents = state.agents;
    fill(find("#preset"), state.presets.map((name) => new Option(name, name, false, name === preset)));
    this.setOptions(options, () => true);
    this.drawSeats(seat, opponents);
    find("#setup .error").textContent = "";
    this.dialog.showModal();
  }

  async attempt(work) {
    const error = find("#setup .error");
    error.textContent = "";
    try {
      await work();
    } catch (refusal) {
      error.textContent = refusal.message;
    }
  }

  takeFromPreset(wanted) {
    const choice = { preset: find("#preset").value, num_players: this.players.valueAsNumber };
    const earlier = this.filling;
    this.filling = this.attempt(async () => {
      await earlier;
      const all = this.presetRefused; // then the fields still hold an earlier preset
      this.presetRefused = true;
      const options = await api("preset", choice);
      this.presetRefused = false;
      this.setOptions(options, all ? (name) => name !== "num_players" : wanted);
    });
  }

  setOptions(options, wanted) {
    for (const field of this.fields.filter(({ name }) => wanted(name))) {
      if (field.type === "checkbox") field.checked = options[field.name];
      else field.value = options[field.name] ?? "";
    }
  }

  options() {
    if (this.presetRefused) throw new Error(`${find("#preset").value} cannot seat ${this.players.value} players.`);
    const value = (field) => {
      if (field.type === "checkbox") return field.checked;
      if (field.value === "") return null;
      return field.type === "number" ? field.valueAsNumber : field.value;
    };
    return Object.fromEntries(this.fields.map((field) => [field.name, value(field)]));
  }

  opponents() {
    return [...document.querySelectorAll("#opponents select")].map((select) => select.value);
  }

  /** One choice of agent for each other seat. Seats that `opponents` does not reach repeat it. */
  drawSeats(mine, opponents) {
    const seats = [...Array(this.players.valueAsNumber).keys()];
    const agents = (chosen) => this.agents.map((name) => new Option(name, name, false, name === chosen));
    const choice = (seat, index) =>
      make("label", {}, `Seat ${seat}`, make("select", {}, agents(opponents[index % opponents.length])));
    fill(find("#seat"), seats.map((seat) => new Option(`Seat ${seat}`, seat, false, seat === mine)));
    fill(find("#opponents"), seats.filter((seat) => seat !== mine).map(choice));
    fill(find("#everyone select"), make("option", { value: "", hidden: "" }, "choose"), agents(null));
    find("#everyone").hidden = seats.length === 2;
  }
}

function showRules(rules) {
  fill(find("#help ul"), rules.words.map((sentence) => make("li", {}, withTens(sentence))));
  find("#help").showModal();
}

function winsInWords({ wins, games, interval: [low, high] }) {
  return [`${Number(wins.toFixed(1))} of ${games}`, make("span.note", {}, `${percent(low)} to ${percent(high)}`)];
}

/** `reviewButton(name)` makes the button that opens a saved game. */
function showRecord({ folder, rows, recent }, reviewButton) {
  const table = (headings, body) =>
    make("table", {}, make("thead", {}, make("tr", {}, headings.map((text) => make("th", {}, text)))), make("tbody", {}, body));
  const cells = (...contents) => make("tr", {}, contents.map((content) => make("td", {}, content)));
  const against = ({ opponents, rules }) => [make("b", {}, opponents), make("span.note", {}, rules)];
  const bar = ({ interval: [low, high], even }) => make("span.interval", { "--low": low, "--high": high, "--even": even });
  const outcome = ({ share }) => (share === null ? "left" : share === 0 ? "lost" : share === 1 ? "won" : "tied");

  const totals = rows.map((row) => cells(against(row), [...winsInWords(row), bar(row)], `${row.hinted}`, `${row.left}`));
  const games = recent.map((game) => cells(against(game), outcome(game), reviewButton(game.name)));
  const legend = "The range is a 95% interval for your win rate, and the tick is an even share. Games that you left are not in it.";
  fill(
    find("#record div"),
    rows.length > 0 && [table(["against", "won", "with hints", "left"], totals), make("p.note", {}, legend)],
    rows.length > 0 && [make("h3", {}, "Latest games"), table(["against", "result", ""], games)],
    make("p.note", {}, `Each game is saved as a replay in the folder ${folder}.`),
  );
  find("#record").showModal();
}

for (const button of document.querySelectorAll("[data-close]")) button.onclick = () => button.closest("dialog").close();
