// Each seat's chance of winning through a game, as lines over the scrubber.

const GRAPH_HEIGHT = 100;

/** `chances` has one row for each frame and one column for each seat. `marks` are the frames of costly moves. */
function chanceGraph(chances, frames, marks, onPick) {
  const across = (index) => index / Math.max(frames.length - 1, 1);
  const line = (seat) => {
    const points = chances.map((row, index) => `${1000 * across(index)},${GRAPH_HEIGHT * (1 - row[seat])}`);
    return make("path.chance", { d: `M${points.join("L")}`, "data-seat": seat, "--colour": seatColour(seat) });
  };
  const deal = (frame, index) =>
    frame.dealt && make("path.rule", { d: `M${1000 * across(index)},0V${GRAPH_HEIGHT}` });
  const mark = ({ index, seat }, rank) =>
    make(
      "button.mark",
      {
        "--across": across(index),
        "--up": chances[index][seat],
        "--colour": seatColour(seat),
        "aria-label": `costly move ${rank + 1}`,
        onclick: () => onPick(index),
      },
      `${rank + 1}`,
    );
  const plot = make(
    "svg",
    { viewBox: `0 0 1000 ${GRAPH_HEIGHT}`, preserveAspectRatio: "none", role: "img", "aria-label": "chances of winning" },
    make("path.rule", { d: `M0,${GRAPH_HEIGHT / 2}H1000` }),
    frames.map(deal),
    chances[0].map((_, seat) => line(seat)),
  );
  const scrub = (event) => {
    const box = plot.getBoundingClientRect();
    if (event.buttons) onPick(Math.round(((event.clientX - box.left) / box.width) * (frames.length - 1)));
  };
  plot.addEventListener("pointermove", scrub);
  plot.addEventListener("pointerdown", (event) => {
    plot.setPointerCapture(event.pointerId);
    scrub(event);
  });
  return [plot, make("span.cursor"), ...marks.map(mark).reverse()]; // the costliest on top
}
