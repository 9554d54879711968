from itertools import permutations

import pytest

from crazy8_env import Game, Rules, action_name
from helpers import ids, legal, play


@pytest.mark.parametrize(
    ("preset", "cards", "hand_size"), [("tiny", "6C 6D 7C 7D 8C 8D", 2), ("mini", "6C 6D 6H 7C 7D 7H 8C 8D 8H", 3)]
)
def test_a_preset_deals_its_own_cards_into_observations_of_the_usual_shape(preset, cards, hand_size):
    table = (game := Game(preset, seed=0)).table()
    assert sorted(table.stock + table.discards + table.hands[0] + table.hands[1]) == ids(cards)
    assert [len(hand) for hand in table.hands] == [hand_size] * 2
    assert [array.shape for array in game.observe(0).values()] == [(199,), (59,)]


def test_only_the_decks_suits_can_be_called_and_cards_keep_their_points():
    game = Game("tiny", deck=ids("6C 7D 6D 8D 8C 7C"))
    assert (game.player, legal(game)) == (1, "call clubs, call diamonds")
    assert play(game, "call clubs,6C,draw,7C,pass,7D,6D").table().scores == [50, 0]


def test_ranks_are_taken_in_any_order_or_case_and_as_a_number():
    assert {Rules.of("tiny", ranks=ranks).ranks for ranks in ("876", 678, "6 7 8")} == {"678"}
    assert Rules.of("tiny", ranks="a108").ranks == "8TA"


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ranks": "567"}, "must hold the eight"),
        ({"ranks": "6778"}, "names 7 more than once"),
        ({"ranks": "68X"}, "ranks must be some of"),
        ({"ranks": ["6", "8"]}, "ranks must be some of"),
        ({"suits": 1}, "suits must be .* 2 to 4"),
        ({"suits": 5}, "suits must be .* 2 to 4"),
        ({"hand_size": 3}, "deal 6 cards, but ranks=678, suits=2 and decks=1 can deal 5 and still leave 1"),
        ({"num_players": 3}, "deal 6 cards"),
        ({"starter_eight": "bury"}, "can deal 3 and still leave 3"),
    ],
)
def test_refusals_name_the_cause(options, words):
    with pytest.raises(ValueError, match=words):
        Rules.of("tiny", **options)


@pytest.mark.parametrize(("ranks", "suits", "dealt"), [("678", 2, "6C 6D"), ("78", 3, "7C 7D"), ("78", 4, "7C 7D 7H")])
def test_burying_finds_a_starter_in_a_stock_that_is_mostly_eights(ranks, suits, dealt):
    rules = Rules.of(ranks=ranks, suits=suits, hand_size=1, num_players=len(dealt.split()))
    for stock in permutations(sorted(set(rules.cards) - set(ids(dealt)))):
        table = Game(rules, deck=ids(dealt) + list(stock)).table()
        assert "8" not in action_name(table.discards[0]) and sorted(table.stock + table.discards) == sorted(stock)


def test_a_buried_eight_goes_to_the_middle_of_a_small_stock_too():
    table = Game(Rules.of("tiny", hand_size=1, starter_eight="bury"), deck=ids("6C 6D 8C 7C 7D 8D")).table()
    assert (table.discards, table.stock) == (ids("7C"), ids("8C 7D 8D"))
