version: 1
description: A free rod that stands between the open jaws

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

floor: -0.03

objects:
  rod:
    position: [{min: 0.102, max: 0.106}, {min: -0.002, max: 0.002}, -0.03]
    scale: {min: 0.85, max: 1.15}
    mass: {min: 0.1, max: 0.4}
    track_spin: true
    color: [0.2, 0.6, 0.35]
    shapes:
      - {type: cylinder, radius: 0.012, height: 0.13, position: [0, 0, 0.065]}
      # A stripe, so that its rolling can be seen.
      - type: box
        size: [0.001, 0.004, 0.13]
        position: [0.0117, 0, 0.065]
        color: [1, 1, 1]
        solid: false

camera: {look_at: [0.1, 0, 0.035], distance: 0.33, azimuth: 2.5}

goals:
  tilt:
    - stereotype: pose
      name: rod_pitched
      pose_A_source: spawnable
      pose_A_params: {spawnable_name: rod}
      pose_B_source: pose
      pose_B_params: {type: euler_xyz, position: [0, 0, 0], rotation: [0, 0.4956, 0]}  # atan(40 / 74)
      rotation_tolerance: 0.1
    - &held {stereotype: contacts_alive, name: rod_held, object_name: rod, gripper: both}
  rotate_object:
    - {stereotype: rolled, name: rod_rolled, object_name: rod, angle: 3.1416, tolerance: 0.1}
    - stereotype: pose
      name: rod_upright_and_turned_back
      pose_A_source: spawnable
      pose_A_params: {spawnable_name: rod}
      pose_B_source: pose
      pose_B_params: {position: [0, 0, 0]}
      rotation_tolerance: 0.1
    - *held
