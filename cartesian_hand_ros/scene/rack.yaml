version: 1
description: The hand on an arm, before a rack of six capped tubes
robot: arm

hand:
  start: {base_jaw: 0.02, aux_jaw: 0.02}
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

arm:
  position: [0.35, 0, 0.22]
  rotation: [0, 0, 0]

floor: 0.0
camera: {look_at: [0.38, 0.0, 0.14], distance: 0.6, azimuth: 3.05, elevation: -0.12}

# The hand takes a tube from the side, and needs 0.09 from one tube to the next.
objects:
  slot_1: &slot
    fixed: true
    position: [0.4, -0.225, 0]
    color: [0.3, 0.45, 0.6]
    shapes:
      - {type: tray, size: [0.028, 0.028, 0.028], wall: 0.003, position: [0, 0, 0.014]}
      - {type: box, size: [0.05, 0.09, 0.002], position: [0, 0, 0.001], solid: false}
  tube_1: &tube
    position: [&x {min: 0.398, max: 0.402}, {min: -0.227, max: -0.223}, 0.003]
    scale: {min: 0.85, max: 1.15}
    mass: 0.02
    color: [0.95, 0.8, 0.35]
    shapes:
      - {type: cylinder, radius: 0.007, height: 0.088, position: [0, 0, 0.044]}
      - {type: cylinder, radius: 0.005, height: 0.012, position: [0, 0, 0.094]}
      - {type: cylinder, radius: 0.0045, height: 0.012, position: [0, 0, 0.104], solid: false}
  cap_1: &cap
    thread: &thread
      parent: tube_1
      turns: 0.7
      torque: {min: 0.025, max: 0.1}
      radius: 0.005
    position: [0, 0, 0.101]
    mass: 0.02
    color: [0.5, 0.2, 0.7]
    shapes:
      - type: cylinder
        radius: {min: 0.006, max: 0.015, nominal: 0.009}
        height: 0.014
        position: [0, 0, 0.007]

  slot_2: {<<: *slot, position: [0.4, -0.135, 0]}
  tube_2: {<<: *tube, position: [*x, {min: -0.137, max: -0.133}, 0.003]}
  cap_2: {<<: *cap, thread: {<<: *thread, parent: tube_2}}

  slot_3: {<<: *slot, position: [0.4, -0.045, 0]}
  tube_3: {<<: *tube, position: [*x, {min: -0.047, max: -0.043}, 0.003]}
  cap_3: {<<: *cap, thread: {<<: *thread, parent: tube_3}}

  slot_4: {<<: *slot, position: [0.4, 0.045, 0]}
  tube_4: {<<: *tube, position: [*x, {min: 0.043, max: 0.047}, 0.003]}
  cap_4: {<<: *cap, thread: {<<: *thread, parent: tube_4}}

  slot_5: {<<: *slot, position: [0.4, 0.135, 0]}
  tube_5: {<<: *tube, position: [*x, {min: 0.133, max: 0.137}, 0.003]}
  cap_5: {<<: *cap, thread: {<<: *thread, parent: tube_5}}

  slot_6: {<<: *slot, position: [0.4, 0.225, 0]}
  tube_6: {<<: *tube, position: [*x, {min: 0.223, max: 0.227}, 0.003]}
  cap_6: {<<: *cap, thread: {<<: *thread, parent: tube_6}}
