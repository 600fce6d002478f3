"""What it takes to trust a zero. A false stop would send a carriage off its rail's open end."""

import logging
import math
from collections.abc import Iterable

from ..config import (
    BASE_JAW,
    BASE_LEFT,
    JOINTS,
    HandConfig,
    Z,
    calibration_path,
    doubt_calibration,
    load_calibration,
    save_offsets,
)
from ..errors import HandError
from .servo import Servo
from .turns import FLEX_MM

log = logging.getLogger(__name__)

SHIFT_MM = 1.5  # how far out a stop may be wrong: less than the standard travel spares
SAME_MM = 0.2  # less than the 0.27 mm by which a jaw that is wide open misses its stop's angle
OVERRAN = "went past its stop"
RESCALED = "the hand's scale has changed"


class Datum:
    """The saved stops, and new ones while they are on trial."""

    def __init__(self, config: HandConfig, servos: list[Servo]) -> None:
        self._config, self._servos = config, servos
        self._saved = saved = load_calibration(config.name)
        if saved and not math.isclose(saved.mm_per_count, config.mm_per_count, rel_tol=1e-3):
            self._saved = saved._replace(doubt=RESCALED)  # only a run-up can check the new scale

    def trusted_stop(self, servo: Servo) -> int | None:
        """What it read at its stop when that was saved, on whichever turn it was then."""
        return None if not self._saved or self._saved.doubt else self._saved_stop(servo)

    def explain(self) -> None:
        """Say why a saved zero is not in use, if it is not."""
        if any(servo.unproved for servo in self._servos):
            log.warning("the last zero did not finish; run zero again")
        elif self._saved and self._saved.doubt:
            log.warning(f"the saved zero is not used, because {self._saved.doubt}; run zero")
        elif self._saved and (unsure := _names(s for s in self._servos if not s.trusted)):
            log.warning(f"since the power was off, {unsure} could be a whole turn out; run zero")

    def watch(self) -> None:
        """A joint that goes past its stop shows that the zero is wrong, for good."""
        for servo in self._servos:
            if servo.trusted and servo.position_mm < -FLEX_MM:
                servo.trusted = False
                log.warning(f"{servo} {OVERRAN}, so its zero is wrong; run zero")
                if self._saved and not servo.unproved:
                    self._saved = self._saved._replace(doubt=f"{servo} {OVERRAN}")
                    doubt_calibration(self._config.name, self._saved.doubt)

    def try_out(self, stops_mm: list[float]) -> list[float]:
        """Count from these stops, unless one could be a jam. Returns those that it counts from."""
        stops = {
            servo: round(servo.to_counts(stop_mm))
            for servo, stop_mm in zip(self._servos, stops_mm, strict=True)
        }
        if beyond := _names(s for s in stops if s.position_mm < s.to_mm(stops[s]) - FLEX_MM):
            raise HandError(f"{beyond} is beyond what was given as its stop")
        innermost = {servo: self._innermost(servo, stop) for servo, stop in stops.items()}
        if unseen := _names(s for s, stop in stops.items() if not self._is_proved(s, stop)):
            ready = self._config.ready_mm
            raise HandError(
                f"{unseen} did not close by the ready pose's distance, so a jam could pass for a "
                "stop; switch the torque off (`cartesian-hand servo release`, or hand/torque), "
                "check by hand that every joint closes fully, set with a ruler the jaws' gaps to "
                f"{2 * ready[BASE_JAW]:g} mm, the fingers out {ready[BASE_LEFT]:g} mm and z up "
                f"{ready[Z]:g} mm, and run zero again"
            )
        used_mm = [servo.to_mm(stop) for servo, stop in innermost.items()]
        for servo, stop in innermost.items():
            servo.offset, servo.trusted, servo.unproved = stop, True, True
        return used_mm

    def keep(self) -> None:
        if not all(servo.trusted and servo.unproved for servo in self._servos):
            raise HandError("the new zero was lost before it was saved; run zero")
        by_id = sorted(self._servos, key=lambda servo: servo.id)
        offsets = [servo.offset for servo in by_id]
        save_offsets(self._config.name, offsets, mm_per_count=self._config.mm_per_count)
        self._saved = load_calibration(self._config.name)
        for servo in self._servos:
            servo.unproved = False

    def drop(self) -> None:
        for servo in self._servos:
            servo.trusted &= not servo.unproved
        log.warning("the zero did not finish, so nothing was saved; run zero again")

    def _innermost(self, servo: Servo, stop: int) -> int:
        """Of this stop and the known one. Or dirt would walk the zero out, a little each time."""
        if servo.trusted:
            known, shift_mm, where = servo.offset, servo.to_mm(stop), "short of"
        elif (saved := self.trusted_stop(servo)) is not None:
            known = stop + round(math.remainder(saved - stop, self._config.counts_per_rev))
            shift_mm, where = servo.angle_apart_mm(stop, saved), "or more from"
        else:
            return stop
        if shift_mm > SHIFT_MM:
            raise HandError(
                f"{JOINTS[servo.dof]} stopped {shift_mm:.1f} mm {where} its known stop; empty the "
                f"hand and free that rail or, if it was rebuilt, remove {self._config.name} from "
                f"{calibration_path()} and start again"
            )
        if known > stop and shift_mm > SAME_MM:
            log.warning(
                f"{servo} stopped {shift_mm:.1f} mm short, so keeps its zero; clean its rail"
            )
        return max(known, stop)

    def _is_proved(self, servo: Servo, stop: int) -> bool:
        """A stall alone proves nothing. It needs a known stop there, or a measured run-up.

        A run-up that is merely long could have begun further out and ended on a jam. It only
        settles the turn of a stop whose angle is known.
        """
        run_up_mm = servo.to_mm(servo.outermost) - servo.to_mm(stop)
        excess_mm = run_up_mm - self._config.ready_mm[servo.dof]
        disproved = self._saved and self._saved.doubt.endswith((OVERRAN, RESCALED))
        saved = None if disproved else self._saved_stop(servo)
        return (
            servo.trusted
            or abs(excess_mm) <= SHIFT_MM
            or (excess_mm > 0 and self.trusted_stop(servo) is not None)
            or (saved is not None and servo.angle_apart_mm(stop, saved) <= SAME_MM)
        )

    def _saved_stop(self, servo: Servo) -> int | None:
        return self._saved.stop(self._config, servo.dof) if self._saved else None


def _names(servos: Iterable[Servo]) -> str:
    return ", ".join(JOINTS[servo.dof] for servo in servos)
