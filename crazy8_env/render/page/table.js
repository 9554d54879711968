// Draws one frame of a game, and moves the cards that led to it. It knows no rule: all that it shows is in the frame.
"use strict";

const RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "J", "Q", "K", "A"];
const SUITS = ["clubs", "diamonds", "hearts", "spades"];
const SUIT_SHAPES = [
  "M50 4a22 22 0 0 0-17 36 22 22 0 1 0 13 34c-1 10-5 17-12 22h32c-7-5-11-12-12-22a22 22 0 1 0 13-34A22 22 0 0 0 50 4z",
  "M50 2Q66 29 88 50 66 71 50 98 34 71 12 50 34 29 50 2z",
  "M50 95C38 76 5 58 5 32 5 6 42-1 50 27 58-1 95 6 95 32 95 58 62 76 50 95z",
  "M50 2C38 22 7 38 7 60c0 22 29 27 39 10-1 12-5 21-12 27h32c-7-6-11-15-12-27 10 17 39 12 39-10C93 38 62 22 50 2z",
];
const [NUM_CARDS, DRAW, PASS, CALL, ANNOUNCE] = [52, 52, 53, 54, 58];
const MOST_CARDS_IN_FLIGHT = 8;
const MOST_BACKS_SHOWN = 16;

const find = (selector) => document.querySelector(selector);
const rankOf = (card) => Math.floor(card / 4);
const suitOf = (card) => card % 4;
const isCall = (action) => action >= CALL && action < ANNOUNCE;
const countOf = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const percent = (share) => (share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);
const withTens = (words) => words.replace(/\bT\b/g, "10"); // as the cards here have it
const seatColour = (seat) => `hsl(${(45 + seat * 151) % 360} 85% 68%)`;

/** A new element from "tag.class.class". Strings among the children stay text; null and false are left out. */
function make(description, attributes = {}, ...children) {
  const [tag, ...classes] = description.split(".");
  const node = ["svg", "path", "line", "circle", "text"].includes(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  node.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  return fill(node, ...children);
}

function fill(node, ...children) {
  node.replaceChildren(...children.flat().filter((child) => child != null && child !== false));
  return node;
}

function suitIcon(suit) {
  const attributes = { viewBox: "0 0 100 100", role: "img", "aria-label": SUITS[suit] };
  return make(`svg.suit.${SUITS[suit]}`, attributes, make("path", { d: SUIT_SHAPES[suit] }));
}

function cardFace(card, tag = "div") {
  const [rank, suit] = [RANKS[rankOf(card)], suitOf(card)];
  const attributes = { "data-card": card, role: tag === "div" && "img", "aria-label": `${rank} of ${SUITS[suit]}` };
  return make(`${tag}.card.${SUITS[suit]}`, attributes, make("b", {}, rank), suitIcon(suit), suitIcon(suit));
}

const cardBack = () => make("div.card.back");
const inText = (text, suit) => make(`span.inline.${SUITS[suit]}`, {}, text, suitIcon(suit));
const cardInText = (card) => inText(RANKS[rankOf(card)], suitOf(card));

/** An action as it reads in a sentence. */
function actionInText(action, rules) {
  if (isCall(action)) return inText("call\u00a0", action - CALL);
  return action < NUM_CARDS ? cardInText(action) : (rules.action_names[action] ?? "forfeit");
}

/** The game's own words, with names such as TH drawn as cards. */
function withCards(words, rules) {
  const parts = words.split(/\b([2-9TJQKA][CDHS])\b/);
  return parts.map((part, index) => (index % 2 ? cardInText(rules.action_names.indexOf(part)) : part));
}

/** One bar for each move, likeliest first, but with those that have one of the `notes` on top. */
function chanceBars(chances, notes, rules) {
  const prominence = ([action, chance]) => chance + (action in notes);
  const rows = Object.entries(chances).sort((first, second) => prominence(second) - prominence(first));
  const row = ([action, chance]) =>
    make(
      notes[action] ? "li.noted" : "li",
      { "--share": chance },
      make("span", {}, actionInText(Number(action), rules)),
      make("span.bar", {}, notes[action]),
      make("span", {}, percent(chance)),
    );
  return make("ol.chances", {}, rows.map(row));
}

/** Each seat's gains, hand by hand. `sheet` has one {seat: points} for each hand that was counted. */
function scoreSheet(frame, sheet) {
  const best = Math.max(...frame.seats.map((seat) => seat.score));
  const hands = sheet.map((_, index) => make("th", { scope: "col" }, `${index + 1}`));
  const row = (seat, index) =>
    make(
      best > 0 && seat.score === best ? "tr.leading" : "tr",
      {},
      make("th", { scope: "row", title: seat.name }, seat.name),
      sheet.map((gains) => make("td", {}, `${gains[index] ?? "·"}`)),
      make("td.total", {}, `${seat.score}`),
    );
  const heading = make("tr", {}, make("th", {}, "hand"), hands, make("th.total", { scope: "col" }, "total"));
  return make("table", {}, make("thead", {}, heading), make("tbody", {}, frame.seats.map(row)));
}

/** Fill the score sheet and the list of turns, which both pages have beside the table. */
function showRecords(frame, sheet, rules) {
  find("#sheet").hidden = !sheet.length;
  fill(find("#sheet div"), scoreSheet(frame, sheet)).scrollLeft = 1e6;
  const line = ({ seat, deeds }) =>
    make("li", {}, make("b", {}, seat === null ? "starter" : frame.seats[seat].name), " ", withCards(deeds, rules));
  fill(find("#turns ol"), frame.turns.map(line).reverse());
}

class CardTable {
  /** `onAction` makes the table playable: it is called with the action of each card or pile that is clicked. */
  constructor(root, onAction = null) {
    this.onAction = onAction;
    this.sides = ["left", "top", "right"].map((side) => make(`div.side.${side}`));
    this.piles = make("div.piles");
    this.message = make("div.message", { role: "status" });
    this.choices = make("div.choices");
    this.near = make("div.near");
    const centre = make("div.centre", {}, this.piles, this.message, this.choices);
    this.root = fill(root, make("div.others", {}, this.sides), centre, this.near);
  }

  /**
   * Draw the frame with seat `bottom` nearest, and the others clockwise from it.
   * `isOpen(seat)` says whose cards to show, `labels` go on the legal cards, and cards move for `duration` ms.
   */
  show(frame, rules, { bottom, isOpen = () => true, labels = {}, duration = 0 }) {
    const moving = duration > 0 && this.seats && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    const departures = moving ? this.departures(frame) : [];
    const earlierHands = this.frame?.seats.map((seat) => seat.cards);
    Object.assign(this, { frame, rules, labels });

    const players = frame.seats.length;
    this.seats = frame.seats.map((_, seat) => this.seat(seat, isOpen(seat) || frame.hand_over, seat === bottom));
    const others = [...this.seats.slice(bottom + 1), ...this.seats.slice(0, bottom)];
    const eachSide = players < 4 ? 0 : Math.min(Math.floor((players + 1) / 4), 4);
    const [left, top, right] = this.sides;
    fill(left, others.slice(0, eachSide));
    fill(top, others.slice(eachSide, others.length - eachSide));
    fill(right, others.slice(others.length - eachSide));
    fill(this.near, this.seats[bottom]);
    this.root.dataset.size = players <= 2 ? "pair" : players <= 5 ? "few" : "many";
    this.root.classList.toggle("over", frame.hand_over);
    this.drawPiles();

    if (moving && frame.dealt) this.deal(duration);
    else if (moving) this.moveCards(departures, earlierHands, duration);
  }

  /** The line in the middle of the table, and a smaller one beneath it. */
  say(headline, detail = null) {
    fill(this.message, make("strong", {}, headline), make("span", {}, detail));
  }

  seat(index, open, near) {
    const { frame, rules } = this;
    const seat = frame.seats[index];
    const faces = open && seat.cards;
    const cards = faces
      ? seat.cards.map((card) => this.heldCard(card, seat, near))
      : Array.from({ length: Math.min(seat.size, MOST_BACKS_SHOWN) }, cardBack);
    const badges = seat.badges.map((badge) => make(`span.badge.${badge.split(" ")[0]}`, {}, badge));
    if (seat.points) badges.unshift(make("span.badge.points", {}, countOf(seat.points, "point")));
    if (index in frame.gains) badges.unshift(make("span.badge.gain", {}, `+${frame.gains[index]}`));
    const latest = frame.turns.findLast((turn) => turn.seat === index);
    const [, name, number] = seat.name.match(/^(.*?)( \d+)?$/); // so that a long name is cut before its seat number
    const node = make(
      "section.seat",
      { "data-seat": index, "--colour": seatColour(index), title: seat.clues.join("; ") || null },
      make(
        "header",
        {},
        make("span.name", { title: seat.name }, make("span", {}, name), number),
        make(seat.size === 1 ? "span.size.last" : "span.size", { title: countOf(seat.size, "card") }, `${seat.size}`),
      ),
      make("div.badges", {}, badges),
      make(faces ? "div.hand" : "div.hand.closed", { "--count": Math.max(cards.length, 1) }, cards),
      make("p.latest", {}, latest && withCards(latest.deeds.replace(/(?<=[CDHS]), played/g, ""), rules)),
    );
    node.classList.toggle("active", seat.active);
    node.classList.toggle("won", frame.winners.includes(index) || (frame.between_hands && index in frame.gains));
    return node;
  }

  heldCard(card, seat, near) {
    const clickable = this.onAction && near && !this.frame.hand_over;
    const playable = seat.active && this.frame.legal.includes(card);
    const node = cardFace(card, clickable ? "button" : "div");
    node.classList.toggle("playable", playable);
    node.classList.toggle("unplayable", seat.active && !playable && ["play", "add"].includes(this.frame.phase));
    node.classList.toggle("wild", rankOf(card) === seat.wild_rank);
    if (playable && near && card in this.labels) node.append(make("span.label", {}, this.labels[card]));
    if (clickable) {
      node.addEventListener("click", () => this.onAction(card));
      if (playable) node.dataset.action = card;
      else Object.assign(node, { tabIndex: -1, ariaDisabled: "true" });
    }
    return node;
  }

  drawPiles() {
    const { frame } = this;
    const drawable = this.onAction && frame.legal.includes(DRAW);
    this.stock = make(
      frame.stock_size ? "div.stack.stock" : "div.stack.stock.empty",
      { onclick: () => drawable && this.onAction(DRAW) },
      Array.from({ length: Math.min(Math.ceil(frame.stock_size / 8), 4) }, cardBack),
      frame.penalty > 0 && make("span.penalty", { title: "cards that the next player must take" }, `+${frame.penalty}`),
    );
    this.stock.classList.toggle("drawable", Boolean(drawable));

    const discards = frame.discards.map((card) => cardFace(card));
    discards.forEach((node, index) => {
      const height = frame.discard_size - discards.length + index; // so that a card keeps its slant as others cover it
      node.style.setProperty("--slant", `${((height * 37) % 23) - 11}deg`);
      node.ariaHidden = index < discards.length - 1;
    });
    this.discards = make("div.stack.discards", {}, discards);

    const suit = make("div.current", {}, frame.suit === null ? "?" : suitIcon(frame.suit));
    suit.classList.toggle("called", frame.top_wild && frame.suit !== null);
    if (frame.seats.length > 2) {
      const [arrow, title] = frame.direction > 0 ? ["↻", "clockwise"] : ["↺", "anticlockwise"];
      suit.append(make("span.direction", { title: `play goes ${title}` }, arrow));
    }
    const pile = (content, caption) => make("figure", {}, content, make("figcaption", {}, caption));
    fill(
      this.piles,
      pile(this.stock, `stock ${frame.stock_size}`),
      pile(this.discards, `discards ${frame.discard_size}`),
      pile(suit, frame.words.suit),
    );
  }

  /** Where each card that the coming frame plays lies now. */
  departures(frame) {
    const plays = frame.events.filter((event) => event.action < NUM_CARDS);
    return plays.map(({ seat, action }) => {
      const hand = this.seats[seat].querySelector(".hand");
      return (hand.querySelector(`[data-card="${action}"]`) ?? hand.lastChild ?? hand).getBoundingClientRect();
    });
  }

  moveCards(departures, earlierHands, duration) {
    const played = [...this.discards.children].slice(-departures.length || Infinity);
    played.forEach((node, index) => fly(node, departures[index], duration, (index * duration) / 3));

    for (const { seat, action, taken } of this.frame.events) {
      if (isCall(action)) {
        this.piles.querySelector(".current").animate({ scale: [0.3, 1.35, 1] }, duration);
      }
      const stock = this.stock.getBoundingClientRect();
      const arrivals = this.newCards(seat, earlierHands[seat] ?? [], Math.min(taken, MOST_CARDS_IN_FLIGHT));
      arrivals.forEach((node, index) => fly(node, stock, duration, (index * duration) / 4));
    }
  }

  newCards(seat, earlier, count) {
    const left = [...earlier];
    const isNew = (node) => {
      const index = left.indexOf(Number(node.dataset.card));
      if (index >= 0) left.splice(index, 1);
      return index < 0;
    };
    const cards = [...this.seats[seat].querySelectorAll(".card")].filter(isNew);
    return cards.slice(Math.max(cards.length - count, 0));
  }

  deal(duration) {
    const stock = this.stock.getBoundingClientRect();
    for (const seat of this.seats) {
      const cards = seat.querySelectorAll(".card");
      cards.forEach((node, index) => fly(node, stock, duration, (index * duration) / cards.length));
    }
  }
}

/** Bring a card to where it lies from the box `from`. */
function fly(node, from, duration, delay) {
  const to = node.getBoundingClientRect();
  const across = from.left + from.width / 2 - (to.left + to.width / 2);
  const down = from.top + from.height / 2 - (to.top + to.height / 2);
  const start = { translate: `${across}px ${down}px`, scale: from.width / (node.offsetWidth || from.width), zIndex: 5 };
  node.animate([{ ...start, offset: 0 }], { duration, delay, easing: "cubic-bezier(.3,.7,.3,1)", fill: "backwards" });
}
