"""What a weapon's name in a log tells about the kill."""

from functools import lru_cache

_ANY_GAME = "melee knife bayonet crowbar stunstick chainsaw gauntlet fists sword axe"
_ARENA = "mod_gauntlet ut_mod_knife ut_mod_kicked ut_mod_goomba impact_hammer"
_TF2_BY_CLASS = (
    "bat bat_wood sandman holymackerel holy_mackerel candy_cane boston_basher lava_bat warfan atomizer "
    "scout_sword unarmed_combat wrap_assassin batsaber",
    "shovel pickaxe unique_pickaxe unique_pickaxe_escape paintrain demokatana market_gardener "
    "disciplinary_action",
    "fireaxe axtinguisher sledgehammer powerjack back_scratcher lava_axe mailbox the_maul thirddegree "
    "lollichop annihilator hot_hand",
    "bottle battleaxe headtaker ullapool_caber claidheamohmor persian_persuader nessieclub scotland_shard",
    "gloves gloves_running_urgently warrior_spirit steel_fists eviction_notice apocofists holiday_punch "
    "bread_bite",
    "wrench robot_arm robot_arm_kill robot_arm_combo_kill robot_arm_blender_kill southern_hospitality "
    "wrench_golden wrench_jag eureka_effect",
    "bonesaw ubersaw battleneedle amputator solemn_vow",
    "club tribalkukri bushwacka shahanshah",
    "eternal_reward kunai big_earner voodoo_pin sharp_dresser spy_cicle black_rose",
    "fryingpan golden_fryingpan saxxy nonnonviolent_protest freedom_staff skullbat memory_maker ham_shank "
    "necro_smasher crossing_guard prinny_machete",
)
_MELEE = frozenset(" ".join([_ANY_GAME, _ARENA, *_TF2_BY_CLASS]).split())
_THROWN = ("grenade", "inferno", "molotov", "flashbang", "decoy", "c4")


@lru_cache(maxsize=512)
def is_melee(weapon: str) -> bool:
    name = weapon.lower().replace(" ", "_").removeprefix("weapon_")
    # Counter-Strike logs each finish of its knife under a name of its own.
    return name in _MELEE or name.startswith("knife")


def outlives_its_user(weapon: str) -> bool:
    return any(word in weapon for word in _THROWN)
