version: 1
description: Shut scissors that stand on edge, with a handle in each open jaw

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

floor: -0.017

objects:
  rest:
    fixed: true
    position: [{min: 0.102, max: 0.106}, {min: -0.002, max: 0.002}, -0.017]
    scale: {min: 0.85, max: 1.15}
    color: [0.72, 0.55, 0.35]
    friction: 0.3
    shapes:
      - {type: box, size: [0.016, 0.04, 0.027], position: [0.105, 0, 0.0135]}

  # Its origin is the pivot.
  scissors:
    relative_to: rest
    position: [0.055, 0, 0.033]
    mass: 0.05
    friction: 0.3
    color: [0.25, 0.35, 0.55]
    shapes:
      - type: cylinder
        radius: 0.012
        height: 0.012
        position: [-0.055, 0, -0.021]
        rotation: [1.5708, 0, 0]
        color: [0.95, 0.45, 0.1]
      - type: box
        size: [0.056, 0.003, 0.008]
        position: [-0.023, 0.0015, -0.009]
        rotation: [0, -0.365, 0]
        solid: false
      - {type: box, size: [0.08, 0.003, 0.012], position: [0.036, 0.0015, 0]}
    parts:
      pivot:
        joint: hinge
        axis: [0, 1, 0]
        limits: [0, 1]
        friction: {min: 0.2, max: 0.8}
        mass: 0.05
        shapes:
          - type: cylinder
            radius: 0.012
            height: 0.012
            position: [-0.055, 0, 0.021]
            rotation: [1.5708, 0, 0]
            color: [0.95, 0.45, 0.1]
          - type: box
            size: [0.056, 0.003, 0.008]
            position: [-0.023, -0.0015, 0.009]
            rotation: [0, 0.365, 0]
            solid: false
          - {type: box, size: [0.08, 0.003, 0.012], position: [0.036, -0.0015, 0]}

camera: {look_at: [0.14, 0, 0.025], distance: 0.27, azimuth: 2.1, elevation: -0.25}

goals:
  scissors:
    - {stereotype: sweep_at_least, name: opened, object_name: scissors, joint_name: pivot, min_sweep: 0.26}
    - stereotype: articulated_joint_state
      name: shut
      object_name: scissors
      joint_positions: {pivot: 0}
      tolerance: 0.01
    - {stereotype: contacts_alive, name: both_handles_held, object_name: scissors, gripper: both}
