"""The same as `crazy8 evaluate`."""

import typer

from crazy8_agents.cli.main import evaluate

if __name__ == "__main__":
    typer.run(evaluate)
