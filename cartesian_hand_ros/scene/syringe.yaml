version: 1
description: An empty syringe that hangs by its flange between the open jaws

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

floor: -0.09

objects:
  rails:
    fixed: true
    position: [0.104, 0, 0.021]
    shapes:
      - {type: box, size: [0.09, 0.004, 0.003], position: [0.025, 0.02, -0.0015]}
      - {type: box, size: [0.09, 0.004, 0.003], position: [0.025, -0.02, -0.0015]}
      - {type: box, size: [0.004, 0.004, 0.111], position: [0.072, 0.02, -0.0555], solid: false}
      - {type: box, size: [0.004, 0.004, 0.111], position: [0.072, -0.02, -0.0555], solid: false}

  syringe:
    position: [{min: 0.102, max: 0.106}, {min: -0.002, max: 0.002}, 0.021]
    scale: {min: 0.85, max: 1.15}
    mass: 0.05
    color: [0.7, 0.85, 0.95, 0.55]
    shapes:
      - {type: cylinder, radius: 0.013, height: 0.07, position: [0, 0, -0.035]}
      - {type: box, size: [0.028, 0.058, 0.003], position: [0, 0, 0.0015]}
      - {type: cylinder, radius: 0.002, height: 0.014, position: [0, 0, -0.077], solid: false}
    parts:
      plunger:
        joint: slide
        limits: [0, 0.06]
        friction: {min: 6, max: 24}
        shapes:
          - {type: cylinder, radius: 0.008, height: 0.14, position: [0, 0, 0.005], color: [0.2, 0.45, 0.85]}
          - {type: cylinder, radius: 0.013, height: 0.003, position: [0, 0, 0.0765], color: [0.2, 0.45, 0.85]}
          - {type: cylinder, radius: 0.012, height: 0.006, position: [0, 0, -0.066], color: [0.1, 0.1, 0.1], solid: false}

camera: {look_at: [0.1, 0, 0.03], distance: 0.38, azimuth: 2.8, elevation: -0.15}

goals:
  syringe:
    - {stereotype: sweep_at_least, name: drawn, object_name: syringe, joint_name: plunger, min_sweep: 0.028}
    - stereotype: articulated_joint_state
      name: emptied
      object_name: syringe
      joint_positions: {plunger: 0}
      tolerance: 0.0005
    - {stereotype: contacts_alive, name: barrel_held, object_name: syringe, gripper: base}
