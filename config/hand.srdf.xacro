<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- For your SRDF. `arm` is the planning group of the arm, and `parent` its flange link. -->
  <xacro:macro name="cartesian_hand_semantics" params="arm parent prefix:=''">
    <xacro:cartesian_hand_gripper name="${prefix}base"/>
    <xacro:cartesian_hand_gripper name="${prefix}aux"/>
    <!-- This group names no jaw, so its trajectories leave both grips alone. -->
    <group name="${prefix}fingers">
      <joint name="${prefix}base_left_finger"/>
      <joint name="${prefix}base_right_finger"/>
      <joint name="${prefix}z_stage"/>
      <joint name="${prefix}aux_left_finger"/>
      <joint name="${prefix}aux_right_finger"/>
    </group>
    <group name="${prefix}hand">
      <link name="${prefix}base"/>
      <group name="${prefix}base_gripper"/>
      <group name="${prefix}aux_gripper"/>
      <group name="${prefix}fingers"/>
    </group>
    <end_effector name="${prefix}hand" group="${prefix}hand" parent_group="${arm}" parent_link="${parent}"/>
    <disable_collisions link1="${parent}" link2="${prefix}base" reason="Adjacent"/>
    <!-- The boxes of the hand's own links touch by design, and the rails keep the parts apart. -->
    <disable_collisions link1="${prefix}base" link2="${prefix}bridge" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}base_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}base_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}base_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}base_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}aux_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}aux_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}base_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}base_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}base_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}base_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}aux_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}aux_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}bridge" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_rack" link2="${prefix}base_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_rack" link2="${prefix}base_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_rack" link2="${prefix}base_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_rack" link2="${prefix}aux_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_rack" link2="${prefix}aux_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_rack" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_rack" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_pad" link2="${prefix}base_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_pad" link2="${prefix}base_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_pad" link2="${prefix}aux_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_pad" link2="${prefix}aux_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_pad" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_left_pad" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_rack" link2="${prefix}base_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_rack" link2="${prefix}aux_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_rack" link2="${prefix}aux_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_rack" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_rack" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_pad" link2="${prefix}aux_left_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_pad" link2="${prefix}aux_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_pad" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}base_right_pad" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}aux_left_rack" link2="${prefix}aux_left_pad" reason="Default"/>
    <disable_collisions link1="${prefix}aux_left_rack" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}aux_left_rack" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}aux_left_pad" link2="${prefix}aux_right_rack" reason="Default"/>
    <disable_collisions link1="${prefix}aux_left_pad" link2="${prefix}aux_right_pad" reason="Default"/>
    <disable_collisions link1="${prefix}aux_right_rack" link2="${prefix}aux_right_pad" reason="Default"/>
  </xacro:macro>

  <xacro:macro name="cartesian_hand_gripper" params="name">
    <group name="${name}_gripper">
      <joint name="${name}_jaw"/>
      <joint name="${name}_jaw_mirror"/>
    </group>
    <group_state name="open" group="${name}_gripper">
      <joint name="${name}_jaw" value="0.04"/>
    </group_state>
    <group_state name="closed" group="${name}_gripper">
      <joint name="${name}_jaw" value="0"/>
    </group_state>
  </xacro:macro>
</robot>
