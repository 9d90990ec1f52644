from matchlog.engine.system import System

SYSTEM = System("competition")
