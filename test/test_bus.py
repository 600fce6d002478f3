"""The bytes on the wire, against those that Feetech's SDK sends and accepts."""

import itertools

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cartesian_hand_ros.hardware import registers as reg
from cartesian_hand_ros.hardware.bus import Bus
from cartesian_hand_ros.hardware.packets import BROADCAST, Alarm, Packet, split

hexed = bytes.fromhex


class Script:
    """A port that answers with the given chunks, and then with silence."""

    name = "a script"
    timeout = 60.0
    in_waiting = 0

    def __init__(self, chunks=()):
        self.chunks, self.sent = iter(chunk for chunk in chunks if chunk), b""

    def read(self, size):
        return next(self.chunks, b"") if size else b""

    def write(self, data):
        self.sent += data

    def reset_input_buffer(self):
        pass


def exchange(call, request, reply=""):
    port = Script([hexed(reply)])
    answer = call(Bus(port))
    assert port.sent == hexed(request)
    return answer


def test_ping():
    reply = exchange(lambda bus: bus.ping(1), "FFFF 01 02 01 FB", "FFFF 01 02 00 FC")
    assert reply == Packet(1, 0)


def test_a_negative_position_is_sign_and_magnitude():
    reply = exchange(
        lambda bus: bus.read(7, range(56, 58)), "FFFF 07 04 02 38 02 B8", "FFFF 07 04 00 55 86 19"
    )
    assert reg.Memory(bytes(56) + reply.data).get(reg.POSITION) == -1621


@pytest.mark.parametrize(
    ("servo_id", "register", "data", "sent", "reply"),
    [
        (0, reg.TORQUE_ON, b"\1", "FFFF 00 04 03 28 01 CF", "FFFF 00 02 00 FD"),
        (BROADCAST, reg.TORQUE_ON, b"\0", "FFFF FE 04 03 28 00 D2", ""),
        (
            3,
            reg.ACCELERATION,
            reg.order(200, 4293, 800, 60),
            "FFFF 03 0A 03 29 C8 C510 2003 3C00 CA",
            "FFFF 03 02 00 FA",
        ),
        (
            1,
            reg.ACCELERATION,
            reg.order(200, -1412, 250, 60),
            "FFFF 01 0A 03 29 C8 8485 FA00 3C00 C1",
            "FFFF 01 02 00 FC",
        ),
        (1, reg.LOCK, b"\0", "FFFF 01 04 03 37 00 C0", "FFFF 01 02 00 FC"),
        (1, reg.ID, b"\7", "FFFF 01 04 03 05 07 EB", ""),
        (7, reg.LOCK, b"\1", "FFFF 07 04 03 37 01 B9", "FFFF 07 02 00 F6"),
    ],
)
def test_writes(servo_id, register, data, sent, reply):
    answer = exchange(lambda bus: bus.write(servo_id, register.address, data), sent, reply)
    assert answer == (Packet(servo_id, 0) if reply else None)


def test_a_reply_with_error_bits_still_carries_its_data():
    reply = exchange(
        lambda bus: bus.read(0, range(62, 64)), "FFFF 00 04 02 3E 02 B9", "FFFF 00 04 04 73 51 33"
    )
    assert (Alarm(reply.code).names(), list(reply.data)) == ("overheat", [115, 81])
    assert Alarm(0x2B).names() == "voltage, angle sensor, overcurrent, overload"


def test_a_sync_read_leaves_out_the_servos_that_did_not_answer():
    replies = exchange(
        lambda bus: bus.sync_read(range(7), range(56, 62)),
        "FFFF FE 0B 82 38 06 00 01 02 03 04 05 06 21",
        "FFFF 00 08 00 C510 0000 0000 22  FFFF 01 08 00 8485 1480 7804 DD",
    )
    states = {each: reg.Memory(bytes(56) + reply.data) for each, reply in replies.items()}
    assert {
        each: [state.get(register) for register in (reg.POSITION, reg.SPEED, reg.LOAD)]
        for each, state in states.items()
    } == {0: [4293, 0, 0], 1: [-1412, -20, -120]}


def test_sync_write():
    orders = {
        each: reg.order(200, goal, *((800, 500) if each == 3 else (250, 300)))
        for each, goal in enumerate([4293, -1412, 5608, 5837, 4526, 2012, 6762])
    }
    exchange(
        lambda bus: bus.sync_write(reg.ACCELERATION.address, orders),
        "FFFF FE 3C 83 29 07 00C8C510FA002C01 01C88485FA002C01 02C8E815FA002C01 03C8CD162003F401"
        "04C8AE11FA002C01 05C8DC07FA002C01 06C86A1AFA002C01 9F",
    )


def test_a_goal_too_large_for_its_register_does_not_flip_sign():
    with pytest.raises(OverflowError):
        reg.GOAL.encode(32768)


tricky = st.lists(st.sampled_from([0xFF, 0xFF, 0xFE, 0, 1, 2, 4, 8]) | st.integers(0, 255)).map(
    bytes
)


@given(st.lists(tricky, max_size=12), st.none() | st.integers(0, 8))
def test_no_stream_crashes_the_parser_or_makes_it_invent_a_packet(chunks, size):
    found, tail = [], b""
    for chunk in chunks:
        packets, tail = split(tail + chunk, size)
        found += packets
        assert len(tail) < 260
    assert found == split(b"".join(chunks), size)[0]
    assert all(packet.encode() in b"".join(chunks) for packet in found)


@given(st.lists(tricky, min_size=4, max_size=4), st.integers(1, 40))
def test_replies_are_found_among_noise_however_they_are_cut_up(noises, cut):
    replies = [Packet(each, 0, b"\xff\xff\x01\x02\x00\xfc\x55") for each in (11, 12, 13)]
    stream = b"".join(a + b.encode() for a, b in zip(noises, replies, strict=False)) + noises[3]
    bus = Bus(Script(stream[at : at + cut] for at in range(0, len(stream), cut)))
    assert list(bus.sync_read([11, 12, 13], range(7)).values()) == replies


def test_a_device_that_never_stops_talking_does_not_hang_the_bus():
    port = Script(itertools.repeat(b"\xff\xff\x01\x04"))
    port.timeout = 0.01
    bus = Bus(port)
    assert bus.sync_read([1], range(2)) == {}
    assert bus.noise > 0


def test_any_wrong_byte_loses_the_reply():
    sound = Packet(1, 0, b"\x55\x86").encode()
    for at, flip in itertools.product(range(len(sound)), range(1, 256)):
        damaged = sound[:at] + bytes([sound[at] ^ flip]) + sound[at + 1 :]
        assert Bus(Script([damaged])).read(1, range(2)) is None
