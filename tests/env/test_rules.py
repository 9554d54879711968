"""One rule a test, each on a built position."""

import pytest

from crazy8_env import Game, Rules, action_id
from helpers import dealt, deck_for, hand, ids, legal, play, position

CALLS = "call clubs, call diamonds, call hearts, call spades"


def test_the_published_three_player_example():
    game = dealt(["4H 9C 8S KD 2C", "4S JC 7D TS 3C", "6D AD 5H JD 9H"], "QH QC 7S 7C")
    turns = ["4H", "4S", "draw,draw,7S", "draw,7C", "JC", "JD", "KD", "7D", "6D"]
    for number, turn in enumerate(turns):
        assert game.player == number % 3
        play(game, turn)
    assert [hand(game, seat) for seat in range(3)] == ["2C 8S 9C", "3C TS", "5H 9H QC AD"]


@pytest.mark.parametrize(("third_hand", "score"), [("QC 5H 9H", 37), ("QC 5H 9H 8D", 87)])
def test_the_published_scores(third_hand, score):
    game = play(position(["4H", "TS 3C", third_hand], "QH", reward="points"), "4H")
    assert game.table().scores == [score, 0, 0]
    assert game.rewards == [score, -13, 13 - score]


@pytest.mark.parametrize(("cards", "points"), [("AC 2C 7C KC", 20), ("3C 4C 5C 6C 9C", 27), ("TC JC QC 8C", 80)])
def test_cards_score_by_rank(cards, points):
    assert play(position(["4H", cards], "QH"), "4H").table().scores == [points, 0]


def test_the_deal_starts_left_of_the_dealer_who_also_leads():
    game = dealt(["2C 3C", "2D 3D", "2H 3H"], "KS", dealer=0)
    assert [hand(game, seat) for seat in range(3)] == ["2H 3H", "2C 3C", "2D 3D"]
    assert game.player == 1


def test_a_starter_eight_is_buried_in_the_middle():
    table = dealt(["2C 3C", "2D 3D"], "8H KS").table()
    assert table.discards == ids("KS")
    assert table.stock.index(action_id("8H")) == 47 // 2 - 1


def test_eights_are_buried_until_another_card_turns_up():
    assert dealt(["2C 3C", "2D 3D"], "8H 8S 8C 8D KS").table().discards == ids("KS")


def test_the_dealer_calls_a_starter_eight_and_play_starts_on_the_left():
    game = dealt(["2C", "2D", "2H"], "8H", starter_eight="dealer_calls", last_card=True)
    assert (game.player, legal(game)) == (2, CALLS)
    play(game, "call clubs")
    assert (game.player, legal(game)) == (0, "2C, draw")


@pytest.mark.parametrize(
    ("starter", "player", "direction", "penalty"), [("QS", 1, 1, 0), ("AS", 2, -1, 0), ("2S", 0, 1, 2)]
)
def test_a_starter_acts_as_if_the_dealer_had_played_it(starter, player, direction, penalty):
    table = dealt(["3C 4C 5C", "3D 4D 5D", "3H 4H 5H", "QH AH 2H"], starter, "house").table()
    assert (table.player, table.direction, table.penalty, table.phase) == (player, direction, penalty, "play")


def test_a_card_must_match_suit_or_rank_or_be_wild():
    assert legal(position(["4H QS 8C 9D", "2C"], "QH")) == "4H, 8C, QS, draw"


@pytest.mark.parametrize("wild", ["8C", "8D", "8H", "8S"])
@pytest.mark.parametrize(("call", "reply"), [("clubs", "3C"), ("diamonds", "3D"), ("hearts", "3H"), ("spades", "3S")])
def test_every_wild_with_every_call_takes_effect(wild, call, reply):
    game = play(position([f"{wild} 2C", "3C 3D 3H 3S"], "QH"), wild)
    assert (game.player, legal(game)) == (0, CALLS)
    assert legal(play(game, f"call {call}")) == f"{reply}, draw"


def test_a_draw_takes_the_top_card_and_keeps_the_turn():
    game = play(position(["4H", "2C"], "QH", stock="KS 5C"), "draw")
    assert (game.player, hand(game, 0)) == (0, "4H KS")


def test_must_play_forbids_drawing_with_a_playable_card():
    game = position(["4C", "2C"], "QH", stock="KH 5C", voluntary_draw=False)
    assert legal(game) == "draw"
    assert legal(play(game, "draw")) == "KH"


def test_draw_one_ends_the_turn():
    assert play(position(["4C", "2C"], "QH", stock="KH 5C", draw_ends_turn=True), "draw").player == 1


@pytest.mark.parametrize(
    ("voluntary", "stock", "after"), [(True, "KH", "KH, pass"), (False, "KH", "KH"), (False, "KC", "pass")]
)
def test_the_draw_limit(voluntary, stock, after):
    game = position(["4C", "2C"], "QH", stock=f"5C {stock} 6C", draw_limit=2, voluntary_draw=voluntary)
    assert legal(play(game, "draw,draw")) == after


def test_the_draw_limit_starts_again_each_turn():
    assert legal(play(position(["4C", "2C"], "QH", stock="5C 6C 7C", draw_limit=1), "draw,pass")) == "draw"


def test_with_an_empty_stock_one_must_play_or_else_pass():
    assert legal(position(["4H 5C", "2C"], "QH", stock="")) == "4H"
    assert legal(position(["5C", "2C"], "QH", stock="")) == "pass"


def test_a_draw_from_an_empty_stock_reshuffles_all_but_the_top_card():
    game = position(["5C", "2C"], "QH", stock="", reshuffle=True)
    covered = game.table().discards[:-1]
    table = play(game, "draw").table()
    assert table.discards == ids("QH")
    assert sorted(table.stock + table.hands[0]) == sorted(covered + ids("5C"))
    assert table.stock not in (covered[1:], covered[-2::-1])
    assert game.history()[-1] == (0, 52, 1, True)


def test_a_hand_is_blocked_when_all_have_passed_and_the_fewest_points_win():
    game = play(position(["5C", "2C", "KS"], "QH", stock="", reward="points"), "pass,pass")
    assert not game.over
    play(game, "pass")
    assert (game.blocked, game.table().winners, game.rewards) == (True, [1], [-3, 11, -8])


def test_a_pass_by_choice_does_not_count_towards_a_block():
    game = play(position(["4H", "2C"], "QH", stock="5C", draw_limit=1), "draw,pass,pass")
    assert (game.over, legal(game)) == (False, "4H")


def test_a_pass_with_cards_left_to_draw_does_not_count_towards_a_block():
    game = play(position(["4C", "2C"], "QH", stock="5C 6C", draw_limit=1), "draw,pass,draw,pass")
    assert not game.over
    assert play(game, "pass").blocked


def test_tied_winners_are_each_paid_in_full_and_share_the_win():
    hands = ["5C", "5S", "KS"]
    assert play(position(hands, "QH", stock="", reward="points"), "pass,pass,pass").rewards == [5, 5, -10]
    assert play(position(hands, "QH", stock=""), "pass,pass,pass").rewards == [0.25, 0.25, -0.5]


def test_a_tie_among_all_pays_nothing():
    game = play(position(["5C", "5S"], "QH", stock=""), "pass,pass")
    assert (game.rewards, game.table().winners) == ([0, 0], [0, 1])


@pytest.mark.parametrize("card", ["8C", "2H"])
def test_going_out_wins_at_once_with_no_call_and_no_power(card):
    game = play(position([card, "3C", "4C"], "5H", rules="house"), card)
    assert (game.terminated, game.rewards, game.table().scores) == (True, [1, -0.5, -0.5], [7, 0, 0])


def test_with_two_decks_either_copy_is_played_and_both_score():
    game = play(position(["4H 4H", "KS KS 5H"], "QH", decks=2), "4H")
    assert hand(game, 0) == "4H"
    assert play(game, "5H,4H").table().scores == [20, 0]


FOUR = ["3C 4C 5C", "3D 4D 5D", "3S 4S 5S"]


@pytest.mark.parametrize(
    ("moves", "player", "direction"),
    [("QH,pass", 2, 1), ("QH,QS", 3, 1), ("AH,pass", 3, -1), ("AH,AS", 1, 1)],
)
def test_skips_and_reverses_act_once_for_each_card(moves, player, direction):
    table = play(position(["QH QS AH AS 9C 9D", *FOUR], "7H", rules="house"), moves).table()
    assert (table.player, table.direction) == (player, direction)


@pytest.mark.parametrize(("moves", "player"), [("QH,pass", 0), ("QH,QS", 1), ("AH", 1)])
def test_with_two_players_a_skip_gives_another_turn_and_a_reverse_changes_nothing(moves, player):
    table = play(position(["QH QS AH 9C 9D", "3C"], "7H", rules="house"), moves).table()
    assert (table.player, table.direction) == (player, 1)


def test_twos_stack_and_the_penalty_is_taken_in_one_action():
    game = play(position(["2H 9C 9D", "2S 8C 5H 6H", "3C"], "7H", rules="house"), "2H")
    assert legal(game) == "2S, draw"
    table = play(game, "2S,draw").table()
    assert (len(table.hands[2]), table.player, table.penalty) == (5, 0, 0)


def test_a_penalty_takes_what_there_is_and_is_legal_with_nothing_to_draw():
    for stock in ("KS", ""):
        game = play(position(["2H 9C", "3C"], "7H", stock=stock, draw_two_rank=2), "2H")
        assert legal(game) == "draw"
        assert (hand(play(game, "draw"), 1), game.player) == (f"3C {stock}".strip(), 0)


def test_must_play_forces_a_two_onto_a_penalty():
    assert legal(play(position(["2H 9C", "2S 3C"], "7H", draw_two_rank=2, voluntary_draw=False), "2H")) == "2S"


def test_equal_cards_are_added_one_by_one_and_the_last_sets_the_suit():
    game = play(position(["5H 5S 5C 9D", "3S 3H"], "7H", multi_play=True), "5H")
    assert legal(game) == "5C, 5S, pass"
    assert legal(play(game, "5S,pass")) == "3S, draw"


def test_several_wilds_make_one_call_and_then_the_announcement():
    game = play(position(["8H 8S 9D", "3S"], "7H", rules="house"), "8H,8S")
    assert legal(game) == CALLS
    assert legal(play(game, "call spades")) == "pass, last card"


@pytest.mark.parametrize(("answer", "cards"), [("last card", 1), ("pass", 3)])
def test_silence_on_the_last_card_costs_two(answer, cards):
    game = play(position(["QH 9D", "3S", "4S"], "7H", rules="house"), f"QH,{answer}")
    assert (len(game.table().hands[0]), game.player) == (cards, 2)


def test_countdown_going_out_drops_a_level_and_takes_a_new_hand():
    game = play(position(["5H", "3S 4S"], "7H", rules="countdown"), "5H")
    table = game.table()
    assert (table.levels, len(table.hands[0]), hand(game, 1), game.player) == ([7, 8], 7, "3S 4S", 1)


def test_countdown_wilds_follow_each_players_own_level():
    game = position(["5C 8C 9H", "5D AC 2S"], "7H", rules="countdown", levels=[5, 1])
    assert legal(game) == "5C, 9H, draw"
    assert legal(play(game, "5C,call spades")) == "2S, AC, draw"  # the five was played as a wild, so 5D does not match


def test_countdown_the_card_that_goes_out_is_wild_by_its_old_level():
    assert legal(play(position(["8C", "3S"], "7H", rules="countdown"), "8C")) == CALLS
    assert play(position(["7C", "3S"], "7H", rules="countdown"), "7C").player == 1


def test_countdown_a_wild_with_a_power_does_both():
    game = position(["2C 9S", "3S"], "7H", rules="countdown", levels=[2, 8], draw_two_rank=2)
    assert play(game, "2C,call spades").table().penalty == 2


def test_countdown_a_new_hand_adds_no_cards_but_announces_its_last():
    game = position(["5H", "3S"], "7H", stock="5S", rules="countdown", levels=[2, 8], multi_play=True, last_card=True)
    assert legal(play(game, "5H")) == "pass, last card"


def test_countdown_is_won_at_level_zero():
    assert play(position(["5H", "3S"], "7H", rules="countdown", levels=[1, 1]), "5H").rewards == [1, -1]


def test_a_match_passes_the_deal_left_and_pays_points_hand_by_hand():
    game = play(position(["4H", "TS", "3C"], "QH", num_hands=2, reward="points"), "4H")
    table = game.table()
    assert (game.over, game.rewards, table.scores, table.dealer, game.player) == (
        False,
        [13, -10, -3],
        [13, 0, 0],
        0,
        1,
    )
    assert [len(cards) for cards in table.hands] == [5, 5, 5]
    assert len(game.history()) == 1


@pytest.mark.parametrize(("target", "over"), [(10, True), (11, False)])
def test_a_match_ends_when_a_score_reaches_the_target(target, over):
    game = play(position(["4H", "TS"], "QH", target_score=target, num_hands=5), "4H")
    assert (game.terminated, game.rewards) == (over, [1, -1] if over else [0, 0])


def test_the_highest_score_wins_a_match_whoever_won_the_last_hand():
    game = position(["4H", "TS"], "QH", num_hands=1)
    game._box["seats"]["score"][0, 1] = 11
    assert play(game, "4H").rewards == [-1, 1]


def test_earlier_play_does_not_change_a_later_deal():
    def second_deal(moves):
        return play(position(["4H", "TS"], "QH", stock="", num_hands=2, reshuffle=True), moves).table().hands

    drew = position(["4H", "5H"], "QH", stock="", num_hands=2, reshuffle=True, draw_ends_turn=True)
    assert play(drew, "draw,5H").table().hands == second_deal("4H")


def test_max_steps_truncates_with_no_reward_unless_the_hand_just_ended():
    game = play(position(["4H", "TS"], "QH", max_steps=2), "draw,draw")
    assert (game.truncated, game.terminated, game.rewards, game.legal_actions()) == (True, False, [0, 0], [])
    assert play(position(["4H", "TS"], "QH", max_steps=1), "4H").terminated


def test_a_given_deck_is_dealt_exactly():
    deck = deck_for(["2C 3C 4C 5C 6C", "2D 3D 4D 5D 6D"], "KS")
    assert Game(Rules(), deck=deck).table().stock == deck[11:]
