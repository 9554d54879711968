from collections import Counter
from pathlib import Path

import numpy as np
from hypothesis import strategies
from typer.testing import CliRunner

from crazy8_agents import load
from crazy8_agents.cli.main import app
from crazy8_agents.loading.settings import assignments
from crazy8_agents.players.neural.card import newest
from crazy8_env import Game, Rules, action_id, action_name
from soak import random_options

ROOT = Path(__file__).parent.parent
TINY = ["games=64", "rollout=16", "minibatches=2", "width=16", "report_deals=20", "device=cpu"]
SMALL = assignments(TINY)
RELEASED = ROOT / "tests/released"

seeds = strategies.integers(0, 2**32)
any_rules = seeds.map(lambda seed: random_options(np.random.default_rng(seed)))


def ids(names):
    return [action_id(name) for name in names.split()]


def rest_of_pack(used, decks):
    return sorted((Counter(list(range(52)) * decks) - Counter(used)).elements())


def deck_for(hands, then, decks=1):
    """The deck that deals these hands from the dealer's left, followed by these cards."""
    top = [card for round_ in zip(*map(ids, hands), strict=True) for card in round_] + ids(then)
    return top + rest_of_pack(top, decks)


def dealt(hands, then, rules="bicycle", dealer=None, **options):
    rules = Rules.of(rules, num_players=len(hands), hand_size=len(hands[0].split()), **options)
    return Game(rules, 0, deck_for(hands, then, rules.decks), dealer)


def position(hands, top, stock=None, rules="bicycle", levels=None, **options):
    """Seat 0 to play. The other cards make up the stock or, if that is given, lie under the top card."""
    rules = Rules.of(rules, num_players=len(hands), **options)
    hands, pile, stock = [ids(hand) for hand in hands], ids(top), None if stock is None else ids(stock)
    rest = rest_of_pack([card for cards in (*hands, pile, stock or []) for card in cards], rules.decks)
    stock, pile = (rest, pile) if stock is None else (stock, rest + pile)
    return Game.from_table(hands, pile, stock=stock, levels=levels, rules=rules, seed=0)


def play(game, moves):
    for move in moves.split(","):
        game.step(action_id(move))
    return game


def played_out(game, *agents):
    """The game at its end, with one agent or spec in each seat."""
    agents = [load(agent, game.rules, seat) if isinstance(agent, str) else agent for seat, agent in enumerate(agents)]
    while not game.over:
        game.step(agents[game.player].act(game.observe(game.player)))
    return game


def legal(game):
    return ", ".join(map(action_name, game.legal_actions()))


def hand(game, seat):
    return " ".join(map(action_name, game.table().hands[seat]))


def some_move(game, rng):
    """A random move that prefers cards, so that games come to an end."""
    actions = game.legal_actions()
    cards = [action for action in actions if action < 52]
    return int(rng.choice(cards if cards and rng.random() < 0.7 else actions))


def mid_game(rules, seed, moves=60):
    """A game after some random moves, which is not over."""
    game, rng = Game(rules, seed), np.random.default_rng(seed)
    for _ in range(rng.integers(moves)):
        earlier = game.copy()
        game.step(some_move(game, rng))
        if game.over:
            return earlier
    return game


def with_other_hidden_cards(game, seat, seed):
    """A copy with the stock and the other hands shuffled together, made without the engine's help."""
    twin, table = game.copy(), game.table()
    others = [other for other in range(game.rules.num_players) if other != seat]
    cards = np.random.default_rng(seed).permutation(table.stock + [c for o in others for c in table.hands[o]]).tolist()
    for other in others:
        held = Counter(cards.pop() for _ in table.hands[other])
        twin._box["seats"]["hand"][0, other] = tuple(sum(1 << c for c in held if held[c] >= n) for n in (1, 2))
    twin._box["stock"][0, : len(cards)] = cards
    twin._box["rng"] = twin._box["seed"] = seed
    return twin


def history_rows(game, seat, length):
    """The history array that `history()` implies for this observer."""
    players = game.rules.num_players
    rows = [[-1 if by is None else (by - seat) % players, *rest] for by, *rest in game.history()]
    return np.array(([[-1] * 4] * length + rows)[-length:], np.int8)


def same(first, second):
    return all(np.array_equal(first[key], second[key]) for key in first)


def weights_of(run):
    return (newest(Path(run)) / "model.safetensors").read_bytes()


def crazy8(*arguments, typed=None, code=0):
    """Run the command in this process, and return all that it printed."""
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], typed, catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result.output
