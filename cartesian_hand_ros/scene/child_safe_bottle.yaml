version: 1
description: A bottle whose cap only ratchets, unless it is pressed down as it turns

hand:
  pad_friction: {min: 0.6, max: 1.0}
  floors: {min: 0.8, max: 1.2}

floor: -0.04

objects:
  bottle:
    position: [{min: 0.102, max: 0.106}, {min: -0.002, max: 0.002}, -0.04]
    scale: {min: 0.85, max: 1.15}
    mass: 0.06
    color: [0.6, 0.3, 0.1]
    shapes:
      - {type: cylinder, radius: 0.022, height: 0.06, position: [0, 0, 0.03]}
      # The neck is solid only up to where the cap can sink.
      - {type: cylinder, radius: 0.008, height: 0.012, position: [0, 0, 0.066]}
      - {type: cylinder, radius: 0.007, height: 0.014, position: [0, 0, 0.079], solid: false}
      - type: cylinder
        radius: 0.0222
        height: 0.03
        position: [0, 0, 0.028]
        color: [0.95, 0.95, 0.92]
        solid: false

  cap:
    thread:
      parent: bottle
      turns: 0.7
      pitch: 0.003
      torque: {min: 0.06, max: 0.24}
      ratchet:
        force: {min: 5, max: 20}
    position: [0, 0, 0.077]
    mass: 0.02
    color: [0.15, 0.6, 0.3]
    shapes:
      - type: cylinder
        radius: {min: 0.010, max: 0.020, nominal: 0.014}
        height: 0.014
        position: [0, 0, 0.007]
      # A mark, so that its turning can be seen.
      - type: box
        size: [0.009, 0.002, 0.0004]
        position: [0.0045, 0, 0.014]
        color: [1, 1, 1]
        solid: false

goals:
  cap: &cycle
    - &off {stereotype: left_thread, name: cap_came_off, object_name: cap}
    - &clear {stereotype: lifted_clear, name: cap_lifted_clear, object_name: cap, min_height: 0.02}
    - &on {stereotype: on_thread, name: cap_back_on, object_name: cap, tolerance: 1.5707}
    - &held {stereotype: contacts_alive, name: bottle_held, object_name: bottle, gripper: base}
  child_safe_cap: *cycle
  uncap:
    - *off
    - *clear
    # The aux gripper lets go after every stroke.
    - {stereotype: contacts_alive, name: cap_held, object_name: cap, gripper: aux, max_losses: 99}
    - *held
  recap:
    - *on
    - *held
