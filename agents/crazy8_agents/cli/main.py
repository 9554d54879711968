"""The commands and their options."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from crazy8_agents.players.user_code import is_from_user_code
from crazy8_env.support.names import printable

app = typer.Typer(
    help="Train, rank and play Crazy Eights agents.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)

_SPEC = "a built-in name, run folder, checkpoint, SB3 .zip, or my_bot.py:MyBot"
RulesName = Annotated[str, Option("--rules", help="A preset, or a config whose env section is meant.")]
Players = Annotated[int | None, Option(help="Seats at the table (2 unless a config says).")]
Changes = Annotated[list[str] | None, Option("--set", metavar="OPTION=VALUE", help="Change a rule. May be repeated.")]
Settings = Annotated[list[str] | None, Argument(metavar="[KEY=VALUE]...", help="Such as lr=3e-4 or env.rules=house.")]
RunFolder = Annotated[Path | None, Option("--out", help="The run folder (a new one under runs/ by default).")]
Seed = Annotated[int | None, Option()]
Steps = Annotated[str | None, Option(metavar="N", help="Decisions to train on, such as 1e7.")]
Resume = Annotated[bool, Option("--resume", help="Go on from the run's last checkpoint.")]
Cluster = Annotated[str | None, Option("--ray", metavar="ADDRESS", help="Use a running Ray cluster (HOST:PORT).")]


@contextmanager
def _short_errors() -> Iterator[None]:
    try:
        yield
    except (ValueError, OSError, ArithmeticError) as error:
        if is_from_user_code(error):
            raise
        typer.echo(f"error: {printable(str(error))}", err=True)
        raise typer.Exit(1) from None
    except KeyboardInterrupt as interrupt:
        typer.echo(printable(str(interrupt)), err=True)
        raise typer.Exit(130) from None


@app.command()
def train(
    settings: Settings = None,
    config: Annotated[str | None, Option(help="A YAML file, or a shipped config (two_player.yaml by default).")] = None,
    out: RunFolder = None,
    seed: Seed = None,
    steps: Steps = None,
    resume: Resume = False,
    ray: Cluster = None,
    workers: Annotated[int, Option(min=1, max=1024, help="With --ray: share one run among this many.")] = 1,
    grid: Annotated[list[str] | None, Option(metavar="KEY=A,B", help="A run for each combination.")] = None,
) -> None:
    """Train a PPO agent by self-play, and report how it does against the baselines."""
    with _short_errors():
        from crazy8_agents.cli import training

        overrides = training.overrides(settings, seed=seed, steps=steps)
        if grid and workers > 1:
            raise ValueError("--grid gives each run one worker, so it cannot go with --workers")
        if grid:
            training.sweep(config, overrides, grid, out, resume, ray)
        else:
            training.train(config, overrides, out, resume, ray, workers)


@app.command()
def evaluate(
    agents: Annotated[list[str] | None, Argument(help=f"Each is {_SPEC}. The baselines by default.")] = None,
    rules: RulesName = "bicycle",
    players: Players = None,
    changes: Changes = None,
    deals: Annotated[
        str | None, Option(metavar="N", help="For each lineup (10,000; at most 1e6 if sequential).")
    ] = None,
    seed: int = 0,
    out: Annotated[Path | None, Option(help="The folder for results and the leaderboard (leaderboard/).")] = None,
    sequential: Annotated[
        bool, Option("--sequential", help="Play two agents until one is known to be better.")
    ] = False,
    alpha: Annotated[float | None, Option(help="The sequential test's error rate (0.05).")] = None,
    margin: Annotated[float | None, Option(help="An edge that it may call even (0.01 of wins, or 1 point).")] = None,
    replay: Annotated[
        list[int] | None, Option(metavar="DEAL", min=0, help="Save this deal's games as replays.")
    ] = None,
    exploitability: Annotated[bool, Option("--exploitability", help="On a small deck, add the exact figure.")] = False,
    forfeit: Annotated[bool, Option("--forfeit", help="An agent's error loses it the game, and play goes on.")] = False,
    time_limit: Annotated[float | None, Option(metavar="SECONDS", help="For one call of your agent (600).")] = None,
    threads: Annotated[int | None, Option(help="All cores by default.")] = None,
    ray: Cluster = None,
) -> None:
    """Rank agents on duplicate deals, with every seat rotation."""
    with _short_errors():
        from crazy8_agents.cli import common, evaluation

        chosen = common.chosen_rules(rules, players, changes)
        settings = {"seed": seed, "forfeit": forfeit, "time_limit": time_limit, "threads": threads, "ray": ray}
        if sequential and (out or replay or exploitability):
            raise ValueError("--sequential writes nothing, so it cannot go with --out or --replay or --exploitability")
        if not sequential and (alpha, margin) != (None, None):
            raise ValueError("--alpha and --margin belong to --sequential")
        if sequential:
            evaluation.compare(agents or [], chosen, deals, alpha=alpha, margin=margin, **settings)
        else:
            evaluation.rank(
                agents or [], chosen, deals, out, replay=replay or [], exploitability=exploitability, **settings
            )


@app.command()
def exploit(
    agent: Annotated[str, Argument(help=f"The frozen agent: {_SPEC}.")],
    settings: Settings = None,
    rules: RulesName = "bicycle",
    players: Players = None,
    changes: Changes = None,
    out: RunFolder = None,
    seed: Seed = None,
    steps: Steps = None,
    resume: Resume = False,
    probe: Annotated[bool, Option("--probe", help="Probe on a small deck too, as any training option does.")] = False,
    deals: Annotated[int | None, Option(help="Fresh deals for the probe's result (2,000).")] = None,
    beam: Annotated[int | None, Option(help="Positions that its look-ahead keeps at each depth (8).")] = None,
) -> None:
    """Measure how far an agent can be exploited: exactly on a small deck, and otherwise by a probe's lower bound."""
    with _short_errors():
        from crazy8_agents.cli import common, exploiting, training

        about_rules = [setting.removeprefix("env.") for setting in settings or [] if setting.startswith("env.")]
        chosen = common.chosen_rules(rules, players, [*(changes or []), *about_rules])
        overrides = training.overrides([each for each in settings or [] if not each.startswith("env.")], seed, steps)
        options = {name: value for name, value in {"deals": deals, "beam": beam}.items() if value is not None}
        if probe or overrides or options or out or resume or chosen.full_deck:
            exploiting.probe(agent, chosen, overrides, options, out, resume)
        else:
            exploiting.exact(agent, chosen)


@app.command()
def play(
    opponents: Annotated[list[str] | None, Argument(help=f"Each is {_SPEC}. One rulebook by default.")] = None,
    rules: RulesName = "bicycle",
    players: Players = None,
    changes: Changes = None,
    seat: Annotated[int, Option(help="Yours. Seat 0 leads.")] = 0,
    seed: Seed = None,
    save: Annotated[
        Path | None, Option(help="A new replay file for the game. With --web, the folder for all (games by default).")
    ] = None,
    web: Annotated[bool, Option("--web", help="Play in the browser.")] = False,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="With --web: 8008 by default, any free one for 0.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="With --web: only print the address.")] = False,
) -> None:
    """Play in the terminal or the browser."""
    with _short_errors():
        from crazy8_agents.cli import common, playing

        seats = players or (len(opponents) + 1 if opponents and len(opponents) > 1 else None)
        chosen, specs = common.chosen_rules(rules, seats, changes), opponents or ["rulebook"]
        if web:
            playing.play_in_browser(specs, chosen, seat, seed, save, port, no_browser)
        elif port is not None or no_browser:
            raise ValueError("--port and --no-browser need --web")
        else:
            playing.play(specs, chosen, seat, seed, save)


@app.command()
def replay(
    file: Path,
    seat: Annotated[int | None, Option(help="Show this seat's view. All cards are open by default.")] = None,
    gif: Annotated[Path | None, Option(help="Write this new GIF instead of stepping through.")] = None,
    html: Annotated[Path | None, Option(help="Write this new web page instead of stepping through.")] = None,
    analyse: Annotated[str | None, Option(metavar="SPEC", help="With --html: add this agent's analysis.")] = None,
) -> None:
    """Step through a saved game."""
    with _short_errors():
        from crazy8_agents.cli import replaying

        replaying.replay(file, seat, gif, html, analyse)
