"""`Game.from_table`."""

import numpy as np
import pytest
from hypothesis import given

from crazy8_env import Game, Rules
from crazy8_env.engine.kernels.audit import check_games
from helpers import any_rules, ids, legal, seeds, some_move

POSITION = {"hands": [["4H", "9C"], ["2C", "KS"]], "discards": ["3D", "QH"]}


@given(any_rules, seeds)
def test_it_inverts_table_all_through_a_game_and_goes_on_alike(rules, seed):
    rules = Rules.of(rules, max_steps=min(rules.max_steps, 100))
    game, rng = Game(rules, seed), np.random.default_rng(seed)
    while True:
        action, table = None if game.over else some_move(game, rng), game.table()
        if action is not None:
            game.step(action)
        if action is not None and table.phase == "play" and rng.random() < 0.8:
            continue
        twin = Game.from_table(**table, rules=rules)
        check_games(twin._box)
        assert twin.table() == table and twin.over == (action is None)
        if action is None or table.hands_played > 1:
            return
        twin.step(action)
        by_chance = game.table().reshuffles != table.reshuffles or game.table().hands_played != table.hands_played
        assert by_chance or game.truncated or twin.table() == game.table()


def test_the_other_cards_make_a_stock_that_follows_the_seed():
    first, again, other = (Game.from_table(**POSITION, seed=seed).table().stock for seed in (1, 1, 2))
    assert first == again != other
    assert sorted(first) == sorted(set(range(52)) - set(ids("4H 9C 2C KS 3D QH")))


@pytest.mark.parametrize("suit", [3, "spades", "S"])
def test_a_called_suit_holds_and_a_preset_seats_as_many_as_there_are_hands(suit):
    game = Game.from_table(hands=[["4H"], ["2C", "KS", "5H"], [4]], discards=["8H"], suit=suit, player=1)
    assert (game.rules.num_players, legal(game)) == (3, "KS, draw")
    assert game.history() == [(None, *ids("8H"), 0, False)]


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"discards": ["4H"]}, "4H is on the table 2 times, but the pack has 1"),
        ({"stock": ["KS"]}, "KS is on the table 2 times"),
        ({"rules": "tiny"}, "4H is on the table once, but the pack has none"),
        ({"stock": []}, "lacks 2D 2H"),
        ({"discards": ["1H"]}, "'1H' names no card"),
        ({"discards": ["draw"]}, "a card in discards"),
        ({"discards": []}, "top card"),
        ({"hands": ["4H", "2C"]}, "a hand must be a list"),
        ({"hands": [["4H"], []]}, "a hand is empty"),
        ({"rules": Rules(num_players=3)}, "each of 3 seats"),
        ({"suit": "clubs"}, "QH is not wild, so the suit cannot be clubs"),
        ({"suit": "cups"}, "unknown suit"),
        ({"top_wild": True}, "QH cannot have been played as a wild"),
        ({"discards": ["8H"], "top_wild": False}, "8H is wild"),
        ({"penalty": 2, "rules": "house"}, "QH is not of the draw_two_rank"),
        ({"phase": "add", "rules": "house"}, "has played QH and holds its rank"),
        ({"phase": "call"}, "QH cannot have been played as a wild"),
        ({"phase": "announce", "rules": "house"}, "holds one card"),
        ({"phase": "over"}, "winners"),
        ({"winners": 1}, "winners must be a list"),
        ({"player": 2}, "player must be"),
        ({"direction": -1}, "direction"),
        ({"levels": [7, 8]}, "level"),
        ({"wild_ranks": [5, 6]}, "wild_ranks"),
        ({"scores": [100, 0], "rules": Rules(target_score=100)}, "target_score"),
        ({"hands_played": 1}, "last hand"),
        ({"reshuffles": 51}, "max_reshuffles"),
        ({"dealr": 0}, "did you mean 'dealer'"),
    ],
)
def test_an_impossible_position_is_refused_with_its_fault(changes, words):
    with pytest.raises(ValueError, match=words):
        Game.from_table(**POSITION | changes)
