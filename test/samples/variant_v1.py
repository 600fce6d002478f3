# A cartesian_hand task, version 1.
"""A firmer approach."""

from functools import partial

from . import base_grasp

Config = partial(base_grasp.Config, label="", approach_torque=170.0)


def build(hand, start_mm, cfg=None, **kwargs):
    return base_grasp.build(hand, start_mm, cfg=cfg or Config(), **kwargs)
