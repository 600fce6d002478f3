version: 1
description: The hand on an arm, with a steel block that a light grip cannot lift
robot: arm

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

arm:
  position: [0.3, 0.0, 0.15]

floor: 0.0
place_target: pallet
camera: {look_at: [0.36, 0.0, 0.09], distance: 0.75, azimuth: 2.8, elevation: -0.45}

objects:
  block:
    position: [0.4, -0.1, 0.03]
    mass: 1.7
    color: [0.35, 0.37, 0.42]
    shapes:
      - {type: box, size: [0.06, 0.06, 0.06]}

  pallet:
    fixed: true
    position: [0.4, 0.12, 0.01]
    color: [0.7, 0.55, 0.35]
    shapes:
      - {type: box, size: [0.12, 0.12, 0.02]}
