"""``crazy8 train`` and ``crazy8 exploit``. Settings are checked before PyTorch is imported, which takes seconds."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import typer

from crazy8_agents.cli.common import command_line, console, progress_bar
from crazy8_agents.training import run_folder
from crazy8_agents.training.config import Config, assignments, find_config, parse_yaml, read_config
from crazy8_env.rules import Rules
from crazy8_env.support.names import printable


def overrides(settings: list[str] | None, seed: int | None, steps: str | None) -> dict[str, Any]:
    options = {"seed": seed, "steps": steps and parse_yaml(steps, "--steps")}
    return assignments(settings or []) | {key: value for key, value in options.items() if value is not None}


def train(
    name: str | None,
    changes: dict[str, Any],
    out: Path | None,
    resume: bool,
    ray: str | None,
    workers: int,
    grid: list[str],
) -> None:
    if (grid or workers > 1) and not ray:
        raise ValueError("--grid and --workers need a cluster; add --ray ADDRESS")
    if grid and workers > 1:
        raise ValueError("--grid gives each run one worker, so it cannot go with --workers")
    path = find_config(name or "two_player.yaml")
    stem = path.stem
    if resume:
        out = out or run_folder.latest_folder(stem)
        if name is None and (out / run_folder.CONFIG).is_file():
            path = out / run_folder.CONFIG
    config = read_config(path, changes)
    if ray:
        from crazy8_agents.cli import cluster_training

        if grid:
            return cluster_training.sweep(ray, path, changes, grid, out, resume)
        out = cluster_training.train(ray, config, stem, out, resume, workers)
    else:
        out = _train_here(config, stem, out, resume)

    from crazy8_agents.players.baselines import BASELINES

    _print_results(config, out, list(BASELINES))


def exploit(agent: str, rules: Rules, changes: dict[str, Any], out: Path | None, resume: bool) -> None:
    config = read_config(find_config("best_response.yaml"), {"env": asdict(rules), "opponents": {agent: 1}} | changes)
    if resume:
        out = out or run_folder.latest_folder("best_response")
    _print_results(config, _train_here(config, "best_response", out, resume), [agent])
    console.print(f"A best response wins at least that often. An even share is {1 / rules.num_players:.1%}.")


def _train_here(config: Config, stem: str, out: Path | None, resume: bool) -> Path:
    from crazy8_agents.training import run

    trainer = run.prepare(config)
    out = out or run_folder.new_folder(stem)
    with run_folder.claim(out, config, resume):
        console.print(printable(f"Training in {out} ({config.rule_sets[0]})"))
        try:
            with progress_bar() as bar:
                task, rival = bar.add_task("", total=config.steps), printable(run.rival_of(config))

                def report(steps: int, win_rate: float) -> None:
                    bar.update(task, completed=steps, description=f"{win_rate:.1%} against {rival}")

                run.train(trainer, out, command_line(), report)
        except KeyboardInterrupt:
            console.print(printable(f"Stopped with a checkpoint. Go on with: crazy8 train --resume --out {out}"))
            raise typer.Exit(130) from None
    return out


def _print_results(config: Config, folder: Path, rivals: list[str]) -> None:
    from crazy8_agents.arena.leaderboard import against_each
    from crazy8_agents.arena.report import rate_text, text_table

    rates = against_each(str(folder.resolve()), rivals, config.rule_sets[0], config.report_deals)
    rows = [[name, rate_text(*rate)] for name, rate in rates.items()]
    title = printable(f"{folder} on {config.report_deals:,} unseen duplicate deals")
    console.print(text_table(title, [["against", "wins (95%)"], *rows]))
