version: 1
description: A screwdriver that stands in a screw, which is part of the way into a loose block

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

floor: -0.095

objects:
  # The jaws centre the tool, so the work has to be able to follow.
  block:
    position: [{min: 0.102, max: 0.106}, {min: -0.002, max: 0.002}, -0.095]
    scale: {min: 0.85, max: 1.15}
    mass: 1
    color: [0.72, 0.55, 0.35]
    shapes:
      - {type: box, size: [0.1, 0.1, 0.02], position: [0, 0, 0.01]}

  screw:
    relative_to: block
    thread:
      parent: block
      turns: 10
      start: 4
      pitch: 0.00125
      torque: {min: 0.04, max: 0.16}
      radius: 0.004
    position: [0, 0, 0.021]
    mass: 0.05
    friction: 0.2
    color: [0.75, 0.76, 0.8]
    shapes:
      - {type: tray, size: [0.016, 0.016, 0.012], wall: 0.003, position: [0, 0, 0.006]}
      - {type: cylinder, radius: 0.004, height: 0.018, position: [0, 0, -0.009], solid: false}

  screwdriver:
    relative_to: block
    position: [0, 0, 0.03]
    mass: 0.1
    friction: 0.2
    color: [0.95, 0.7, 0.1]
    shapes:
      - {type: box, size: [0.0094, 0.0094, 0.014], position: [0, 0, 0.007], color: &steel [0.35, 0.37, 0.4]}
      - {type: cylinder, radius: 0.004, height: 0.026, position: [0, 0, 0.027], color: *steel, solid: false}
      - {type: cylinder, radius: 0.012, height: 0.11, position: [0, 0, 0.095]}
      # A stripe, so that its turning can be seen.
      - {type: box, size: [0.001, 0.004, 0.11], position: [0.0117, 0, 0.095], color: *steel, solid: false}

camera: {look_at: [0.1, 0, -0.005], distance: 0.36, azimuth: 2.7}

goals:
  screwdriver:
    - stereotype: screwed
      name: screw_driven_in
      object_name: screw
      direction: in
      min_angle: 7.5  # three strokes of 40 mm turn the thickest handle by 8.7 rad
      min_advance: 0.0014
  screwdriver cw=false:
    - stereotype: screwed
      name: screw_drawn_out
      object_name: screw
      direction: out
      min_angle: 7.5
      min_advance: 0.0014
