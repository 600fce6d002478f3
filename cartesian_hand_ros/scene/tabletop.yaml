version: 1
description: The hand on an arm, over a table with two cubes and a tray
robot: arm

hand:
  start: {base_jaw: 0.03, aux_jaw: 0.03}
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

arm:
  name: main_arm
  position: [0.3, 0.0, 0.15]

floor: 0.0
place_target: tray
camera: {look_at: [0.36, 0.0, 0.09], distance: 0.75, azimuth: 2.8, elevation: -0.45}

objects:
  red_cube:
    position: [{min: 0.398, max: 0.402}, {min: -0.202, max: -0.198}, 0.0]
    scale: {min: 0.85, max: 1.15}
    color: [0.85, 0.12, 0.1]
    shapes: &cube
      - {type: box, size: [0.03, 0.03, 0.03], position: [0, 0, 0.015]}

  cube:
    position: [{min: 0.398, max: 0.402}, {min: -0.052, max: -0.048}, 0.0]
    scale: {min: 0.85, max: 1.15}
    color: [0.15, 0.4, 0.85]
    shapes: *cube

  # Wide enough for the open hand to come down inside its rim.
  tray:
    fixed: true
    position: [0.4, 0.17, 0.005]
    color: [0.25, 0.55, 0.4]
    shapes:
      - {type: tray, size: [0.16, 0.2, 0.01], wall: 0.003}
