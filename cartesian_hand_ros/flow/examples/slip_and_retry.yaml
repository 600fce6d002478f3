scene: heavy_block

task:
  name: slip_and_retry
  description: Lift a steel block with too light a grip, roll back, and try again more firmly

  actions:
    # A rollback is exact, so a retry ends differently only if it does something different.
    - stereotype: pick
      name: lift_block
      extra_parameters: {effort: 0.02, effort_per_retry: 0.08}
      goal_config: {stereotype: grasped, name: block_held, robot_name: arm, object_name: block}
      retry_config:
        rules:
          - {condition: goal_not_satisfied, retry_times: 3, rollback_state: true}

    # On some draws of the scene, the light grip lasts until the block is on its way.
    - stereotype: place
      name: set_block_down
      retry_config:
        rules:
          - {reason_pattern: SLIP, retry_times: 3, retry_from: lift_block, rollback_state: true}

  goals:
    - {stereotype: on_top, name: block_on_pallet, object_A_name: block, object_B_name: pallet}
