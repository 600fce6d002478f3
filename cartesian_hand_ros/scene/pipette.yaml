version: 1
description: A pipette with a tip on, which hangs by its collar between the open jaws, over a bin

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

floor: -0.15

objects:
  rails:
    fixed: true
    friction: 0.2
    position: [0.104, 0, 0.02]
    shapes:
      - {type: box, size: [0.11, 0.004, 0.003], position: [0.025, 0.016, -0.0015]}
      - {type: box, size: [0.11, 0.004, 0.003], position: [0.025, -0.016, -0.0015]}
      - {type: box, size: [0.004, 0.004, 0.17], position: [0.082, 0.016, -0.085], solid: false}
      - {type: box, size: [0.004, 0.004, 0.17], position: [0.082, -0.016, -0.085], solid: false}

  bin:
    fixed: true
    position: [0.135, 0, -0.15]
    color: [0.55, 0.7, 0.85, 0.25]
    shapes:
      - {type: tray, size: [0.09, 0.09, 0.03], position: [0, 0, 0.015]}

  # Its origin is on the plunger's axis, under the collar.
  pipette:
    position: [{min: 0.116, max: 0.120}, {min: -0.002, max: 0.002}, 0.02]
    scale: {min: 0.85, max: 1.15}
    mass: 0.08
    friction: 0.2
    color: [0.45, 0.75, 0.7]
    shapes:
      - {type: box, size: [0.036, 0.018, 0.045], position: [-0.01, 0, -0.0225]}
      - {type: box, size: [0.044, 0.046, 0.003], position: [-0.008, 0, 0.0015]}
      - {type: box, size: [0.004, 0.0055, 0.025], position: [-0.001, 0, -0.0575]}
    parts:
      plunger:
        joint: slide
        axis: [0, 0, -1]
        limits: [0, 0.012]
        spring: {stiffness: {min: 250, max: 1000}, rest: -0.006}
        damping: 20
        shapes:
          - {type: cylinder, radius: 0.002, height: 0.026, position: [0, 0, 0.013]}
      knob:
        parent: plunger
        joint: hinge
        friction: {min: 0.03, max: 0.12}
        shapes:
          - {type: cylinder, radius: 0.007, height: 0.012, position: [0, 0, 0.032], color: [0.15, 0.4, 0.85]}
          - {type: box, size: [0.001, 0.002, 0.0124], position: [0.0067, 0, 0.032], color: [1, 1, 1], solid: false}
      ejector:
        joint: slide
        axis: [0, 0, -1]
        limits: [0, 0.011]
        spring: {stiffness: 300, rest: -0.006}
        damping: 10
        shapes:
          - {type: box, size: [0.01, 0.012, 0.014], position: [-0.022, 0, 0.01], color: &lever [0.3, 0.3, 0.33]}
          - {type: box, size: [0.002, 0.004, 0.065], position: [-0.022, 0, -0.0285], color: *lever, solid: false}
          - {type: box, size: [0.027, 0.003, 0.004], position: [-0.0095, 0.005, -0.06], color: *lever}
          - {type: box, size: [0.027, 0.003, 0.004], position: [-0.0095, -0.005, -0.06], color: *lever}
      # The sprung half of the nozzle, which holds the tip on by friction.
      nozzle:
        joint: slide
        axis: [1, 0, 0]
        limits: [-0.001, 0.0005]
        spring: {stiffness: {min: 200, max: 800}, rest: 0.01}
        damping: 20
        shapes:
          - {type: box, size: [0.002, 0.0055, 0.007], position: [0.002, 0, -0.0665]}

  tip:
    relative_to: pipette
    position: [0, 0, -0.063]
    mass: 0.02
    color: [0.95, 0.7, 0.05]
    shapes:
      - {type: tray, size: [0.011, 0.011, 0.012], wall: 0.0025, position: [0, 0, -0.006]}
      - {type: cylinder, radius: 0.0025, height: 0.022, position: [0, 0, -0.023]}

camera: {look_at: [0.11, 0, -0.035], distance: 0.36, azimuth: 2.6, elevation: -0.2}

goals:
  pipette:
    - {stereotype: articulated_joint_state, name: knob_turned, object_name: pipette, joint_positions: {knob: 3.1416}, tolerance: 0.2}
    - {stereotype: strokes_at_least, name: plunged_twice, object_name: pipette, joint_name: plunger, min_strokes: 2}
    - {stereotype: strokes_at_least, name: ejector_pressed, object_name: pipette, joint_name: ejector}
    - {stereotype: inside, name: tip_in_bin, object_A_name: tip, object_B_name: bin, max_offset: 0.015}
    - {stereotype: contacts_alive, name: pipette_held, object_name: pipette, gripper: base}
