"""Short TF2 logs of a made-up league. `python tests/seasons.py` writes fixtures/season."""

from datetime import datetime, timedelta
from pathlib import Path

TEAMS = "Otters Badgers Herons Stoats Wrens Voles Kites Newts Hares Moles Rooks Toads".split()


def squad(team, size=2):
    """Each player's name and account."""
    first = 100 * (TEAMS.index(team) + 1)
    return [(f"{team.removesuffix('s').lower()}{n}", f"[U:1:{first + n}]") for n in range(1, size + 1)]


def entrants_file(teams):
    return "Team,Steam ID 1,Steam ID 2\n" + "".join(
        f"{team},{','.join(account for _, account in squad(team))}\n" for team in teams
    )


def match_log(red, blue, winners, began, *, map="cp_orchard", stand_in=None, claimed=None, ends=True):
    """`winners` has R or B for each round. A `stand_in` takes Red's second place from round 2 on."""
    lines = []
    now = datetime.fromisoformat(began)

    def write(text, wait_s=0):
        nonlocal now
        now += timedelta(seconds=wait_s)
        lines.append(f"L {now:%m/%d/%Y - %H:%M:%S}: {text}\n")

    def tokens(players, side, first_id):
        return [f'"{name}<{n}><{account}><{side}>"' for n, (name, account) in enumerate(players, first_id)]

    sides = {"Red": tokens(squad(red), "Red", 3), "Blue": tokens(squad(blue), "Blue", 5)}
    score = dict.fromkeys(sides, 0)
    write(f'World triggered "meta_data" (map "{map}")')
    for player in (*sides["Red"], *sides["Blue"]):
        write(f'{player} changed role to "soldier"')
    for number, letter in enumerate(winners):
        if stand_in and number == 1:
            write(f'{sides["Red"].pop()} disconnected (reason "Disconnect by user.")', 1)
            sides["Red"] += tokens([stand_in], "Red", 7)
            write(f'{sides["Red"][1]} changed role to "soldier"', 1)
        winner, loser = ("Red", "Blue") if letter == "R" else ("Blue", "Red")
        write('World triggered "Round_Start"', 5)
        for killer, victim in (
            (sides[loser][0], sides[winner][1]),
            *((sides[winner][0], each) for each in sides[loser]),
        ):
            write(f'{killer} killed {victim} with "shotgun_soldier"', 70)
        score[winner] += 1
        write(f'World triggered "Round_Win" (winner "{winner}")', 20)
        for side in sides:
            write(f'Team "{side}" current score "{score[side]}" with "2" players')
    if ends:
        write('World triggered "Game_Over" reason "Reached Win Limit"', 5)
        for side, points in zip(sides, claimed or score.values(), strict=True):
            write(f'Team "{side}" final score "{points}" with "2" players')
    return "".join(lines)


def write_fixtures(folder):
    logs = {
        "week1/l0301001.log": match_log("Wrens", "Stoats", "BRB", "2026-03-01 19:02"),
        "week1/l0301002.log": match_log("Voles", "Herons", "BB", "2026-03-01 19:04"),
        "week2/l0308001.log": match_log("Otters", "Wrens", "RR", "2026-03-08 19:01"),
        "week2/l0308002.log": match_log("Badgers", "Voles", "RBR", "2026-03-08 19:03", claimed=(1, 2)),
        "week3/l0315001.log": match_log(
            "Stoats", "Otters", "BRR", "2026-03-15 19:05", stand_in=squad("Voles")[0]
        ),
        "semis/l0322001.log": match_log("Otters", "Herons", "RR", "2026-03-22 19:00"),
        "semis/l0322002.log": match_log("Herons", "Otters", "RBR", "2026-03-22 19:30", map="cp_quarry"),
        "semis/l0322003.log": match_log("Otters", "Herons", "RBR", "2026-03-22 20:00", map="cp_weir"),
        "semis/l0322004.log": match_log(
            "Stoats", "Badgers", "BB", "2026-03-22 19:05", stand_in=squad("Voles")[0]
        ),
        "semis/l0322005.log": match_log("Badgers", "Stoats", "RR", "2026-03-22 19:35", map="cp_quarry"),
        "final/l0329001.log": match_log("Otters", "Badgers", "RR", "2026-03-29 19:00"),
        "final/l0329002.log": match_log("Badgers", "Otters", "RBB", "2026-03-29 19:30", map="cp_weir"),
    }
    for name, text in (logs | {"teams.csv": entrants_file(TEAMS[:6])}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


if __name__ == "__main__":
    write_fixtures(Path(__file__).parent.parent / "fixtures" / "season")
