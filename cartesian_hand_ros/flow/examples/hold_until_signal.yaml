scene: bottle

task:
  name: hold_until_signal
  description: Hold something until the outside signal comes. Needs no arm and no camera

  actions:
    - {stereotype: release, name: open}

    - stereotype: grasp
      name: take_hold
      goal_config: {stereotype: holding, name: something_held, gripper: base, min_width: 0.005}
      retry_config:
        rules:
          - {retry_times: 2, retry_from: open}

    # Press Enter, or call hand/signal.
    - {stereotype: wait, name: hold, extra_parameters: {signal: true}}

    - {stereotype: release, name: let_go}
