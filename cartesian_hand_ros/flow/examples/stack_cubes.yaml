scene: tabletop

task:
  name: stack_cubes
  description: Put the blue cube in the tray, and the red one on top of it

  # Each place goes where the final goals want the cube that it holds.
  actions:
    - {stereotype: pick, name: take_blue, extra_parameters: {object_name: cube}}
    - {stereotype: place, name: put_blue}
    - {stereotype: pick, name: take_red, extra_parameters: {object_name: red_cube}}
    - {stereotype: place, name: put_red}

  goals:
    - {stereotype: on_top, name: blue_in_tray, object_A_name: cube, object_B_name: tray}
    - stereotype: on_top
      name: red_on_blue
      object_A_name: red_cube
      object_B_name: cube
      horizontal_check_mode: center_distance
      max_horizontal_offset: 0.003
      max_vertical_offset: 0.001
