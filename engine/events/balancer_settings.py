"""The balancer's settings. Those of Insane Balancer keep its names, in which `time` means seconds."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from matchlog.engine.events.base import Personal

Sort = Literal[
    "kpm_asc_round",
    "kpm_desc_round",
    "spm_asc_round",
    "spm_desc_round",
    "kdr_asc_round",
    "kdr_desc_round",
    "score_asc_round",
    "score_desc_round",
    "time_asc_round",
    "time_desc_round",
    "skill_asc",
    "skill_desc",
    "rank_asc",
    "rank_desc",
]
Count = Annotated[int, Meta(ge=0, le=10**6)]
Positive = Annotated[int, Meta(ge=1, le=10**6)]
Percent = Annotated[float, Meta(ge=0, le=100)]
_Word = Annotated[str, Meta(min_length=1, max_length=200)]

DEFAULT_TEAMS = ("1", "2")


class BalancerSettings(Struct, frozen=True):
    """The balancer's settings. All are stored, so a later default cannot change a recorded session."""

    teams: tuple[_Word, _Word] = DEFAULT_TEAMS
    max_players: Annotated[int, Meta(ge=2, le=1024)] = 64
    squads_per_team: Annotated[int, Meta(ge=1, le=512)] = 8
    squad_size: Annotated[int, Meta(ge=1, le=512)] = 4
    balance_threshold: Positive = 1
    admin_list: tuple[Personal, ...] = ()
    admin_accounts: tuple[Personal, ...] = ()
    clan_from_name: bool = True
    move_timeout_time: Positive = 60
    virtual_mode: bool = False
    quiet_mode: bool = False

    balance_live: bool = True
    live_interval_time: Positive = 15
    live_sort: Sort = "time_desc_round"
    keep_squads_live: bool = True
    keep_clans_live: bool = False
    warn_say: bool = True
    warn_msg_total_time: Annotated[int, Meta(ge=0, le=3600)] = 15
    warn_msg_interval_time: Positive = 15
    warn_msg_countdown_time: Count = 3
    warn_msg_display_time: Count = 5

    balance_round: bool = True
    round_interval: Positive = 1
    map_intervals: Annotated[dict[_Word, Count], Meta(max_length=1000)] = {}
    round_wait_time: Positive = 3
    round_sort: Sort = "spm_desc_round"
    keep_squads_round: bool = True
    keep_clans_round: bool = False
    round_mode: Literal["deal", "fewest_moves"] = "deal"
    skill_tolerance: Percent = 5

    wait_death: bool = False
    wait_death_time: Positive = 60
    join_immunity_time: Count = 0
    move_immunity_time: Count = 0
    use_white_list: bool = False
    player_move_wlist: tuple[Personal, ...] = ()
    player_safe_wlist: tuple[Personal, ...] = ()
    clan_move_wlist: tuple[Personal, ...] = ()
    clan_safe_wlist: tuple[Personal, ...] = ()
    late_round_time: Count = 0
    late_round_percent: Percent = 0
    scramble_after_margin: Count = 0
    scramble_after_streak: Count = 0
    undo_switches: bool = False
    max_clan_size: Count = 0

    balance_after: Literal["auto", "round", "match"] = "auto"
    join_clans_live: bool = True
    skill_from_every_kill: bool = False
    career_ratings: bool = True
    round_aim: Literal["skill", "chance"] = "skill"
    chance_tolerance: Annotated[float, Meta(ge=0, le=49)] = 5


NAME_LISTS = tuple(
    name
    for name in BalancerSettings.__struct_fields__
    if name.startswith("admin_") or name.endswith("_wlist")
)
