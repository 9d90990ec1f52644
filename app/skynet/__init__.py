"""SkyNet for mappers: a net from a T3D map, a drawing of it, and the switches of SLV2.ini."""

from matchlog.skynet.drawing import draw_net
from matchlog.skynet.load_command import build_net
from matchlog.skynet.unreal_files import read_switches

__all__ = ["build_net", "draw_net", "read_switches"]
