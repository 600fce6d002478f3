version: 1
hands:
  bench:
    port: /dev/serial/by-id/usb-1a86_USB_Single_Serial-if00
    first_servo_id: 21
    travel_mm: [48.5, 55, 55, 50, 48.5, 55, 55]
    torque_min_to_move: [125, 100, 100, 500, 125, 100, 100]
    speed_unit_counts_s: 1
    swap_fingers: true
  hand_2:
    control_hz: 100
