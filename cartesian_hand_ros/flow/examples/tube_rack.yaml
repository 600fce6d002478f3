version: 1
scene: rack

task:
  name: tube_rack
  description: Open each of six tubes, wait for the outside signal, close it and put it back

  actions:
    # Tube 1
    - stereotype: pick
      name: pick_1
      extra_parameters: &side
        object_name: tube_1
        direction: side
        yaw: 0
        effort: 0.08
        effort_per_retry: 0.05
        clearance: 0.012  # the open pads have to pass a cap that is wider than its tube
      retry_config: &twice {rules: [{retry_times: 2}]}
    # If the cap stays on, the aux jaw slips off it and shuts. A retry starts by opening it.
    - stereotype: release
      name: open_aux_1
      extra_parameters: &open {gripper: aux, width: 0.04}
    - stereotype: uncap
      name: uncap_1
      goal_config: {stereotype: off_thread, name: tube_1_opened, object_name: cap_1}
      retry_config:
        rules: [{reason_pattern: never came off, retry_times: 2, retry_from: open_aux_1}]
    # Press Enter, or call hand/signal.
    - {stereotype: wait, name: wait_1, extra_parameters: {signal: true}}
    # These two take the cap up again if it is left loose, without a second wait.
    - stereotype: move
      name: align_1
      extra_parameters: &middle {joints: {aux_left_finger: 0.0225, aux_right_finger: 0.0225}}
    - {stereotype: grasp, name: hold_cap_1, extra_parameters: &hold {gripper: aux, effort: 0.08}}
    - stereotype: recap
      name: recap_1
      goal_config: {stereotype: on_thread, name: tube_1_closed, object_name: cap_1}
      retry_config:
        rules: [{condition: goal_not_satisfied, retry_times: 2, retry_from: align_1}]
    - stereotype: place
      name: put_back_1
      extra_parameters: {clearance: 0.012}
      goal_config:
        {stereotype: on_top, name: tube_1_back, object_A_name: tube_1, object_B_name: slot_1}

    # Tube 2
    - stereotype: pick
      name: pick_2
      extra_parameters: {<<: *side, object_name: tube_2}
      retry_config: *twice
    - {stereotype: release, name: open_aux_2, extra_parameters: *open}
    - stereotype: uncap
      name: uncap_2
      goal_config: {stereotype: off_thread, name: tube_2_opened, object_name: cap_2}
      retry_config:
        rules: [{reason_pattern: never came off, retry_times: 2, retry_from: open_aux_2}]
    - {stereotype: wait, name: wait_2, extra_parameters: {signal: true}}
    - {stereotype: move, name: align_2, extra_parameters: *middle}
    - {stereotype: grasp, name: hold_cap_2, extra_parameters: *hold}
    - stereotype: recap
      name: recap_2
      goal_config: {stereotype: on_thread, name: tube_2_closed, object_name: cap_2}
      retry_config:
        rules: [{condition: goal_not_satisfied, retry_times: 2, retry_from: align_2}]
    - stereotype: place
      name: put_back_2
      extra_parameters: {clearance: 0.012}
      goal_config:
        {stereotype: on_top, name: tube_2_back, object_A_name: tube_2, object_B_name: slot_2}

    # Tube 3
    - stereotype: pick
      name: pick_3
      extra_parameters: {<<: *side, object_name: tube_3}
      retry_config: *twice
    - {stereotype: release, name: open_aux_3, extra_parameters: *open}
    - stereotype: uncap
      name: uncap_3
      goal_config: {stereotype: off_thread, name: tube_3_opened, object_name: cap_3}
      retry_config:
        rules: [{reason_pattern: never came off, retry_times: 2, retry_from: open_aux_3}]
    - {stereotype: wait, name: wait_3, extra_parameters: {signal: true}}
    - {stereotype: move, name: align_3, extra_parameters: *middle}
    - {stereotype: grasp, name: hold_cap_3, extra_parameters: *hold}
    - stereotype: recap
      name: recap_3
      goal_config: {stereotype: on_thread, name: tube_3_closed, object_name: cap_3}
      retry_config:
        rules: [{condition: goal_not_satisfied, retry_times: 2, retry_from: align_3}]
    - stereotype: place
      name: put_back_3
      extra_parameters: {clearance: 0.012}
      goal_config:
        {stereotype: on_top, name: tube_3_back, object_A_name: tube_3, object_B_name: slot_3}

    # Tube 4
    - stereotype: pick
      name: pick_4
      extra_parameters: {<<: *side, object_name: tube_4}
      retry_config: *twice
    - {stereotype: release, name: open_aux_4, extra_parameters: *open}
    - stereotype: uncap
      name: uncap_4
      goal_config: {stereotype: off_thread, name: tube_4_opened, object_name: cap_4}
      retry_config:
        rules: [{reason_pattern: never came off, retry_times: 2, retry_from: open_aux_4}]
    - {stereotype: wait, name: wait_4, extra_parameters: {signal: true}}
    - {stereotype: move, name: align_4, extra_parameters: *middle}
    - {stereotype: grasp, name: hold_cap_4, extra_parameters: *hold}
    - stereotype: recap
      name: recap_4
      goal_config: {stereotype: on_thread, name: tube_4_closed, object_name: cap_4}
      retry_config:
        rules: [{condition: goal_not_satisfied, retry_times: 2, retry_from: align_4}]
    - stereotype: place
      name: put_back_4
      extra_parameters: {clearance: 0.012}
      goal_config:
        {stereotype: on_top, name: tube_4_back, object_A_name: tube_4, object_B_name: slot_4}

    # Tube 5
    - stereotype: pick
      name: pick_5
      extra_parameters: {<<: *side, object_name: tube_5}
      retry_config: *twice
    - {stereotype: release, name: open_aux_5, extra_parameters: *open}
    - stereotype: uncap
      name: uncap_5
      goal_config: {stereotype: off_thread, name: tube_5_opened, object_name: cap_5}
      retry_config:
        rules: [{reason_pattern: never came off, retry_times: 2, retry_from: open_aux_5}]
    - {stereotype: wait, name: wait_5, extra_parameters: {signal: true}}
    - {stereotype: move, name: align_5, extra_parameters: *middle}
    - {stereotype: grasp, name: hold_cap_5, extra_parameters: *hold}
    - stereotype: recap
      name: recap_5
      goal_config: {stereotype: on_thread, name: tube_5_closed, object_name: cap_5}
      retry_config:
        rules: [{condition: goal_not_satisfied, retry_times: 2, retry_from: align_5}]
    - stereotype: place
      name: put_back_5
      extra_parameters: {clearance: 0.012}
      goal_config:
        {stereotype: on_top, name: tube_5_back, object_A_name: tube_5, object_B_name: slot_5}

    # Tube 6
    - stereotype: pick
      name: pick_6
      extra_parameters: {<<: *side, object_name: tube_6}
      retry_config: *twice
    - {stereotype: release, name: open_aux_6, extra_parameters: *open}
    - stereotype: uncap
      name: uncap_6
      goal_config: {stereotype: off_thread, name: tube_6_opened, object_name: cap_6}
      retry_config:
        rules: [{reason_pattern: never came off, retry_times: 2, retry_from: open_aux_6}]
    - {stereotype: wait, name: wait_6, extra_parameters: {signal: true}}
    - {stereotype: move, name: align_6, extra_parameters: *middle}
    - {stereotype: grasp, name: hold_cap_6, extra_parameters: *hold}
    - stereotype: recap
      name: recap_6
      goal_config: {stereotype: on_thread, name: tube_6_closed, object_name: cap_6}
      retry_config:
        rules: [{condition: goal_not_satisfied, retry_times: 2, retry_from: align_6}]
    - stereotype: place
      name: put_back_6
      extra_parameters: {clearance: 0.012}
      goal_config:
        {stereotype: on_top, name: tube_6_back, object_A_name: tube_6, object_B_name: slot_6}

  # Each tube is at the bottom of its own slot, and no later one has disturbed it.
  goals:
    - &in_rack
      stereotype: pose
      name: tube_1_in_rack
      pose_A_source: spawnable
      pose_A_params: {spawnable_name: tube_1}
      pose_B_params: {spawnable_name: slot_1}
      position_offset: [0, 0, 0.039]
      position_tolerance: 0.015
    - <<: *in_rack
      name: tube_2_in_rack
      pose_A_params: {spawnable_name: tube_2}
      pose_B_params: {spawnable_name: slot_2}
    - <<: *in_rack
      name: tube_3_in_rack
      pose_A_params: {spawnable_name: tube_3}
      pose_B_params: {spawnable_name: slot_3}
    - <<: *in_rack
      name: tube_4_in_rack
      pose_A_params: {spawnable_name: tube_4}
      pose_B_params: {spawnable_name: slot_4}
    - <<: *in_rack
      name: tube_5_in_rack
      pose_A_params: {spawnable_name: tube_5}
      pose_B_params: {spawnable_name: slot_5}
    - <<: *in_rack
      name: tube_6_in_rack
      pose_A_params: {spawnable_name: tube_6}
      pose_B_params: {spawnable_name: slot_6}
