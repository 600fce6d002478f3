# Merge this into your MoveIt package's moveit_controllers.yaml. It suits a hand in the root
# namespace with no prefix. Otherwise put the prefix before each joint, and the namespace before
# each controller's name, as in left/base_gripper.
moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager

moveit_simple_controller_manager:
  controller_names: [base_gripper, aux_gripper, follow_joint_trajectory]

  # Leave max_effort at 0, which is the hand's default grip: its effort is not in newtons.
  base_gripper:
    type: ParallelGripperCommand
    action_ns: gripper_cmd
    default: true
    joints: [base_jaw]
    # A gripper moves at its own speed, and takes a moment to confirm contact.
    allowed_goal_duration_margin: 5.0

  aux_gripper:
    type: ParallelGripperCommand
    action_ns: gripper_cmd
    default: true
    joints: [aux_jaw]
    allowed_goal_duration_margin: 5.0

  follow_joint_trajectory:
    type: FollowJointTrajectory
    action_ns: ""
    joints:
      - base_jaw
      - base_left_finger
      - base_right_finger
      - z_stage
      - aux_jaw
      - aux_left_finger
      - aux_right_finger
