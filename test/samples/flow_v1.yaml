version: 1
scene: bottle
task:
  name: hold_and_pause
  actions:
    - {stereotype: base_grasp, name: hold}
    - stereotype: wait
      name: pause
      save_snapshot: true
      extra_parameters: {seconds: 0.2}
  goals:
    - {stereotype: grasped, robot_name: hand, object_name: bottle}
