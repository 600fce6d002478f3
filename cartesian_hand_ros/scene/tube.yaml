version: 1
description: A screw-capped tube, in a stand between the open jaws

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

floor: -0.043
camera: {azimuth: 3.09, distance: 0.28, look_at: [0.08, 0, 0.03]}

objects:
  stand:
    fixed: true
    position: [0.104, 0, -0.043]
    color: [0.3, 0.45, 0.6]
    shapes:
      - {type: tray, size: [0.028, 0.028, 0.02], wall: 0.003, position: [0, 0, 0.01]}

  tube:
    position: [{min: 0.102, max: 0.106}, {min: -0.002, max: 0.002}, -0.04]
    scale: {min: 0.85, max: 1.15}
    mass: 0.02
    color: [0.95, 0.8, 0.35]
    shapes:
      - {type: cylinder, radius: 0.007, height: 0.06, position: [0, 0, 0.03]}
      - {type: cylinder, radius: 0.005, height: 0.016, position: [0, 0, 0.068]}
      - {type: cylinder, radius: 0.0045, height: 0.012, position: [0, 0, 0.08], solid: false}

  cap:
    thread:
      parent: tube
      turns: 0.7
      pitch: 0.003
      torque: {min: 0.025, max: 0.1}
      radius: 0.005
    position: [0, 0, 0.077]
    mass: 0.02
    color: [0.5, 0.2, 0.7]
    shapes:
      - type: cylinder
        radius: {min: 0.006, max: 0.015, nominal: 0.009}
        height: 0.014
        position: [0, 0, 0.007]
      # A mark, so that its turning can be seen.
      - type: box
        size: [0.005, 0.0015, 0.0004]
        position: [0.003, 0, 0.014]
        color: [1, 1, 1]
        solid: false

goals:
  cap:
    - &off {stereotype: left_thread, name: cap_came_off, object_name: cap}
    - &clear {stereotype: lifted_clear, name: cap_lifted_clear, object_name: cap, min_height: 0.02}
    - &on {stereotype: on_thread, name: cap_back_on, object_name: cap, tolerance: 1.5707}
    - &held {stereotype: contacts_alive, name: tube_held, object_name: tube, gripper: base}
  uncap:
    - *off
    - *clear
    # The aux gripper lets go after every stroke.
    - {stereotype: contacts_alive, name: cap_held, object_name: cap, gripper: aux, max_losses: 99}
    - *held
  recap:
    - *on
    - *held
  base_grasp:
    - *held
