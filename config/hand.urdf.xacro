<?xml version="1.0"?>
<robot xmlns:xacro="http://www.ros.org/wiki/xacro">
  <!-- Written by: cartesian-hand describe xacro -->
  <xacro:macro name="cartesian_hand" params="parent prefix:='' *origin">
    <joint name="${prefix}mount_joint" type="fixed">
      <parent link="${parent}" />
      <child link="${prefix}mount" />
      <xacro:insert_block name="origin" />
    </joint>
    <material name="${prefix}hand_frame">
      <color rgba="0.86 0.87 0.89 1.0" />
    </material>
    <material name="${prefix}hand_slide">
      <color rgba="0.62 0.65 0.7 1.0" />
    </material>
    <material name="${prefix}hand_finger">
      <color rgba="0.8 0.16 0.13 1.0" />
    </material>
    <material name="${prefix}hand_tape">
      <color rgba="0.16 0.16 0.17 1.0" />
    </material>
    <material name="${prefix}hand_servo">
      <color rgba="0.07 0.07 0.09 1.0" />
    </material>
    <material name="${prefix}hand_steel">
      <color rgba="0.78 0.7 0.42 1.0" />
    </material>
    <link name="${prefix}mount" />
    <joint name="${prefix}base_joint" type="fixed">
      <parent link="${prefix}mount" />
      <child link="${prefix}base" />
      <origin xyz="0.02 0.0 0.047" rpy="0 -1.5707963267948966 0" />
    </joint>
    <link name="${prefix}base">
      <inertial>
        <origin xyz="-0.0133 0.0005 0.0131" />
        <mass value="0.1777389985" />
        <inertia ixx="0.0002708649" iyy="0.0001586495" izz="0.0002760243" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="-0.017 0.0 0.022" />
        <geometry>
          <box size="0.06 0.1 0.076" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="-0.001 0.0 0.0" />
        <geometry>
          <box size="0.004 0.1 0.032" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0065 0.0 0.0" />
        <geometry>
          <box size="0.011 0.011 0.015" />
        </geometry>
        <material name="${prefix}hand_steel" />
      </visual>
      <visual>
        <origin xyz="-0.025 0.0 -0.0135" />
        <geometry>
          <box size="0.044 0.082 0.005" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="-0.025 0.037 0.0245" />
        <geometry>
          <box size="0.044 0.008 0.071" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="-0.025 -0.037 0.0245" />
        <geometry>
          <box size="0.044 0.008 0.071" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="-0.0445 0.0 0.0245" />
        <geometry>
          <box size="0.005 0.066 0.071" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="-0.0145 0.007 0.0" />
        <geometry>
          <box size="0.023 0.034 0.02" />
        </geometry>
        <material name="${prefix}hand_servo" />
      </visual>
      <visual>
        <origin xyz="-0.031 -0.0215 0.042" />
        <geometry>
          <box size="0.02 0.023 0.034" />
        </geometry>
        <material name="${prefix}hand_servo" />
      </visual>
    </link>
    <link name="${prefix}base_left_rack">
      <inertial>
        <origin xyz="0.0644 0.0122 -0.0025" />
        <mass value="0.1051213961" />
        <inertia ixx="6.52656e-05" iyy="0.000154522" izz="0.0002016009" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.07095 0.02855 0.0" />
        <geometry>
          <box size="0.1159 0.0269 0.0318" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.08145 0.01955 0.0" />
        <geometry>
          <box size="0.0949 0.0089 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0365 0.027 0.0" />
        <geometry>
          <box size="0.047 0.006 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0964 0.0304 0.0" />
        <geometry>
          <box size="0.034 0.023 0.02" />
        </geometry>
        <material name="${prefix}hand_servo" />
      </visual>
      <visual>
        <origin xyz="0.0965 0.042 0.0" />
        <geometry>
          <box size="0.017 0.0002 0.012" />
        </geometry>
        <material name="${prefix}hand_steel" />
      </visual>
      <visual>
        <origin xyz="0.0235 -0.0155 -0.008" />
        <geometry>
          <box size="0.021 0.079 0.0156" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.0235 0.01955 0.0078" />
        <geometry>
          <box size="0.021 0.0089 0.016" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0125 -0.0129" />
        <geometry>
          <box size="0.012 0.085 0.0058" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0542146018 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0510730092 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0479314165 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0447898239 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0416482312 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0385066386 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0353650459 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0322234533 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0290818606 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.025940268 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0227986753 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0196570826 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.01651549 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0133738973 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0102323047 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.007090712 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0039491194 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0008075267 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0023340659 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0054756586 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0086172512 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0117588439 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0149004365 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0180420292 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0211836218 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0243252145 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0274668072 -0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
    </link>
    <joint name="${prefix}base_jaw" type="prismatic">
      <parent link="${prefix}base" />
      <child link="${prefix}base_left_rack" />
      <axis xyz="0 1 0" />
      <limit lower="0" upper="0.05" effort="174.0" velocity="0.0837758041" />
    </joint>
    <link name="${prefix}base_left_pad">
      <inertial>
        <origin xyz="0.0815 0.0052 -0.0007" />
        <mass value="0.0319878604" />
        <inertia ixx="3.8695e-06" iyy="2.73445e-05" izz="2.45068e-05" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.081465 0.00755 0.0" />
        <geometry>
          <box size="0.09493 0.0151 0.032" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.0815 0.0004 0.0" />
        <geometry>
          <box size="0.093 0.0008 0.03" />
        </geometry>
        <material name="${prefix}hand_tape" />
      </visual>
      <visual>
        <origin xyz="0.081465 0.00235 0.0" />
        <geometry>
          <box size="0.09493 0.0031 0.032" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 0.0095 0.00995" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 0.0095 -0.00995" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0367853982 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0399269908 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0430685835 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0462101761 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0493517688 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0524933614 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0556349541 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0587765467 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0619181394 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.065059732 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0682013247 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0713429174 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.07448451 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0776261027 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0807676953 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.083909288 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0870508806 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0901924733 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0933340659 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0964756586 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0996172512 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1027588439 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1059004365 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1090420292 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1121836218 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1153252145 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1184668072 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1216083998 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1247499925 0.011 -0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
    </link>
    <joint name="${prefix}base_left_finger" type="prismatic">
      <parent link="${prefix}base_left_rack" />
      <child link="${prefix}base_left_pad" />
      <axis xyz="1 0 0" />
      <limit lower="0" upper="0.055" effort="174.0" velocity="0.0837758041" />
    </joint>
    <link name="${prefix}base_right_rack">
      <inertial>
        <origin xyz="0.0644 -0.0122 0.0025" />
        <mass value="0.1051213961" />
        <inertia ixx="6.52656e-05" iyy="0.000154522" izz="0.0002016009" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.07095 -0.02855 0.0" />
        <geometry>
          <box size="0.1159 0.0269 0.0318" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.08145 -0.01955 0.0" />
        <geometry>
          <box size="0.0949 0.0089 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0365 -0.027 0.0" />
        <geometry>
          <box size="0.047 0.006 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0964 -0.0304 0.0" />
        <geometry>
          <box size="0.034 0.023 0.02" />
        </geometry>
        <material name="${prefix}hand_servo" />
      </visual>
      <visual>
        <origin xyz="0.0965 -0.042 0.0" />
        <geometry>
          <box size="0.017 0.0002 0.012" />
        </geometry>
        <material name="${prefix}hand_steel" />
      </visual>
      <visual>
        <origin xyz="0.0235 0.0155 0.008" />
        <geometry>
          <box size="0.021 0.079 0.0156" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.0235 -0.01955 -0.0078" />
        <geometry>
          <box size="0.021 0.0089 0.016" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0125 0.0129" />
        <geometry>
          <box size="0.012 0.085 0.0058" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0542146018 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0510730092 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0479314165 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0447898239 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0416482312 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0385066386 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0353650459 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0322234533 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0290818606 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.025940268 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0227986753 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0196570826 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.01651549 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0133738973 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0102323047 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.007090712 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0039491194 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0008075267 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0023340659 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0054756586 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0086172512 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0117588439 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0149004365 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0180420292 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0211836218 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0243252145 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0274668072 0.009" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
    </link>
    <joint name="${prefix}base_jaw_mirror" type="prismatic">
      <parent link="${prefix}base" />
      <child link="${prefix}base_right_rack" />
      <axis xyz="0 -1 0" />
      <limit lower="0" upper="0.05" effort="174.0" velocity="0.0837758041" />
      <mimic joint="${prefix}base_jaw" multiplier="1" offset="0" />
    </joint>
    <link name="${prefix}base_right_pad">
      <inertial>
        <origin xyz="0.0815 -0.0052 0.0007" />
        <mass value="0.0319878604" />
        <inertia ixx="3.8695e-06" iyy="2.73445e-05" izz="2.45068e-05" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.081465 -0.00755 0.0" />
        <geometry>
          <box size="0.09493 0.0151 0.032" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.0815 -0.0004 0.0" />
        <geometry>
          <box size="0.093 0.0008 0.03" />
        </geometry>
        <material name="${prefix}hand_tape" />
      </visual>
      <visual>
        <origin xyz="0.081465 -0.00235 0.0" />
        <geometry>
          <box size="0.09493 0.0031 0.032" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 -0.0095 -0.00995" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 -0.0095 0.00995" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0367853982 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0399269908 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0430685835 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0462101761 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0493517688 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0524933614 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0556349541 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0587765467 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0619181394 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.065059732 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0682013247 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0713429174 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.07448451 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0776261027 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0807676953 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.083909288 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0870508806 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0901924733 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0933340659 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0964756586 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0996172512 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1027588439 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1059004365 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1090420292 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1121836218 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1153252145 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1184668072 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1216083998 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1247499925 -0.011 0.005" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
    </link>
    <joint name="${prefix}base_right_finger" type="prismatic">
      <parent link="${prefix}base_right_rack" />
      <child link="${prefix}base_right_pad" />
      <axis xyz="1 0 0" />
      <limit lower="0" upper="0.055" effort="174.0" velocity="0.0837758041" />
    </joint>
    <link name="${prefix}bridge">
      <inertial>
        <origin xyz="-0.0023 0.0026 0.0259" />
        <mass value="0.1235660091" />
        <inertia ixx="0.0001650986" iyy="6.06222e-05" izz="0.0001767071" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="-0.012 0.0 0.032" />
        <geometry>
          <box size="0.05 0.1 0.032" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="-0.001 0.0 0.0321" />
        <geometry>
          <box size="0.004 0.1 0.0318" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0065 0.0 0.032" />
        <geometry>
          <box size="0.011 0.011 0.015" />
        </geometry>
        <material name="${prefix}hand_steel" />
      </visual>
      <visual>
        <origin xyz="-0.02 0.046 0.0161" />
        <geometry>
          <box size="0.034 0.008 0.0638" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.02 -0.046 0.0161" />
        <geometry>
          <box size="0.034 0.008 0.0638" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.0115 0.007 0.032" />
        <geometry>
          <box size="0.017 0.034 0.02" />
        </geometry>
        <material name="${prefix}hand_servo" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 -0.0142146018" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 -0.0110730092" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 -0.0079314165" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 -0.0047898239" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 -0.0016482312" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0014933614" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0046349541" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0077765467" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0109181394" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.014059732" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0172013247" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0203429174" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.02348451" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0266261027" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0297676953" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.032909288" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0360508806" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0391924733" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0423340659" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="-0.038 -0.046 0.0454756586" />
        <geometry>
          <box size="0.002 0.008 0.0015707963" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
    </link>
    <joint name="${prefix}z_stage" type="prismatic">
      <parent link="${prefix}base" />
      <child link="${prefix}bridge" />
      <axis xyz="0 0 1" />
      <limit lower="0" upper="0.05" effort="174.0" velocity="0.0837758041" />
    </joint>
    <link name="${prefix}aux_left_rack">
      <inertial>
        <origin xyz="0.0644 0.0122 0.0295" />
        <mass value="0.1051213961" />
        <inertia ixx="6.52656e-05" iyy="0.000154522" izz="0.0002016009" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.07095 0.02855 0.032" />
        <geometry>
          <box size="0.1159 0.0269 0.0318" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.08145 0.01955 0.032" />
        <geometry>
          <box size="0.0949 0.0089 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0365 0.027 0.032" />
        <geometry>
          <box size="0.047 0.006 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0964 0.0304 0.032" />
        <geometry>
          <box size="0.034 0.023 0.02" />
        </geometry>
        <material name="${prefix}hand_servo" />
      </visual>
      <visual>
        <origin xyz="0.0965 0.042 0.032" />
        <geometry>
          <box size="0.017 0.0002 0.012" />
        </geometry>
        <material name="${prefix}hand_steel" />
      </visual>
      <visual>
        <origin xyz="0.0235 -0.0155 0.024" />
        <geometry>
          <box size="0.021 0.079 0.0156" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.0235 0.01955 0.0398" />
        <geometry>
          <box size="0.021 0.0089 0.016" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0125 0.0191" />
        <geometry>
          <box size="0.012 0.085 0.0058" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0542146018 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0510730092 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0479314165 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0447898239 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0416482312 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0385066386 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0353650459 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0322234533 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0290818606 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.025940268 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0227986753 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0196570826 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.01651549 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0133738973 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0102323047 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.007090712 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0039491194 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0008075267 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0023340659 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0054756586 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0086172512 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0117588439 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0149004365 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0180420292 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0211836218 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0243252145 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0274668072 0.023" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
    </link>
    <joint name="${prefix}aux_jaw" type="prismatic">
      <parent link="${prefix}bridge" />
      <child link="${prefix}aux_left_rack" />
      <axis xyz="0 1 0" />
      <limit lower="0" upper="0.05" effort="174.0" velocity="0.0837758041" />
    </joint>
    <link name="${prefix}aux_left_pad">
      <inertial>
        <origin xyz="0.0815 0.0052 0.0313" />
        <mass value="0.0319878604" />
        <inertia ixx="3.8695e-06" iyy="2.73445e-05" izz="2.45068e-05" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.081465 0.00755 0.032" />
        <geometry>
          <box size="0.09493 0.0151 0.032" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.0815 0.0004 0.032" />
        <geometry>
          <box size="0.093 0.0008 0.03" />
        </geometry>
        <material name="${prefix}hand_tape" />
      </visual>
      <visual>
        <origin xyz="0.081465 0.00235 0.032" />
        <geometry>
          <box size="0.09493 0.0031 0.032" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 0.0095 0.04195" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 0.0095 0.02205" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0367853982 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0399269908 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0430685835 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0462101761 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0493517688 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0524933614 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0556349541 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0587765467 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0619181394 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.065059732 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0682013247 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0713429174 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.07448451 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0776261027 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0807676953 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.083909288 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0870508806 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0901924733 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0933340659 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0964756586 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0996172512 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1027588439 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1059004365 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1090420292 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1121836218 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1153252145 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1184668072 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1216083998 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1247499925 0.011 0.027" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
    </link>
    <joint name="${prefix}aux_left_finger" type="prismatic">
      <parent link="${prefix}aux_left_rack" />
      <child link="${prefix}aux_left_pad" />
      <axis xyz="1 0 0" />
      <limit lower="0" upper="0.055" effort="174.0" velocity="0.0837758041" />
    </joint>
    <link name="${prefix}aux_right_rack">
      <inertial>
        <origin xyz="0.0644 -0.0122 0.0345" />
        <mass value="0.1051213961" />
        <inertia ixx="6.52656e-05" iyy="0.000154522" izz="0.0002016009" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.07095 -0.02855 0.032" />
        <geometry>
          <box size="0.1159 0.0269 0.0318" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.08145 -0.01955 0.032" />
        <geometry>
          <box size="0.0949 0.0089 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0365 -0.027 0.032" />
        <geometry>
          <box size="0.047 0.006 0.0316" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.0964 -0.0304 0.032" />
        <geometry>
          <box size="0.034 0.023 0.02" />
        </geometry>
        <material name="${prefix}hand_servo" />
      </visual>
      <visual>
        <origin xyz="0.0965 -0.042 0.032" />
        <geometry>
          <box size="0.017 0.0002 0.012" />
        </geometry>
        <material name="${prefix}hand_steel" />
      </visual>
      <visual>
        <origin xyz="0.0235 0.0155 0.04" />
        <geometry>
          <box size="0.021 0.079 0.0156" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.0235 -0.01955 0.0242" />
        <geometry>
          <box size="0.021 0.0089 0.016" />
        </geometry>
        <material name="${prefix}hand_frame" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0125 0.0449" />
        <geometry>
          <box size="0.012 0.085 0.0058" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0542146018 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0510730092 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0479314165 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0447898239 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0416482312 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0385066386 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0353650459 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0322234533 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0290818606 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.025940268 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0227986753 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0196570826 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.01651549 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0133738973 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0102323047 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.007090712 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0039491194 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 0.0008075267 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0023340659 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0054756586 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0086172512 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0117588439 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0149004365 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0180420292 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0211836218 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0243252145 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
      <visual>
        <origin xyz="0.007 -0.0274668072 0.041" />
        <geometry>
          <box size="0.012 0.0015707963 0.002" />
        </geometry>
        <material name="${prefix}hand_slide" />
      </visual>
    </link>
    <joint name="${prefix}aux_jaw_mirror" type="prismatic">
      <parent link="${prefix}bridge" />
      <child link="${prefix}aux_right_rack" />
      <axis xyz="0 -1 0" />
      <limit lower="0" upper="0.05" effort="174.0" velocity="0.0837758041" />
      <mimic joint="${prefix}aux_jaw" multiplier="1" offset="0" />
    </joint>
    <link name="${prefix}aux_right_pad">
      <inertial>
        <origin xyz="0.0815 -0.0052 0.0327" />
        <mass value="0.0319878604" />
        <inertia ixx="3.8695e-06" iyy="2.73445e-05" izz="2.45068e-05" ixy="0" ixz="0" iyz="0" />
      </inertial>
      <collision>
        <origin xyz="0.081465 -0.00755 0.032" />
        <geometry>
          <box size="0.09493 0.0151 0.032" />
        </geometry>
      </collision>
      <visual>
        <origin xyz="0.0815 -0.0004 0.032" />
        <geometry>
          <box size="0.093 0.0008 0.03" />
        </geometry>
        <material name="${prefix}hand_tape" />
      </visual>
      <visual>
        <origin xyz="0.081465 -0.00235 0.032" />
        <geometry>
          <box size="0.09493 0.0031 0.032" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 -0.0095 0.02205" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.081465 -0.0095 0.04195" />
        <geometry>
          <box size="0.09493 0.0112 0.0079" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0367853982 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0399269908 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0430685835 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0462101761 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0493517688 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0524933614 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0556349541 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0587765467 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0619181394 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.065059732 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0682013247 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0713429174 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.07448451 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0776261027 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0807676953 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.083909288 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0870508806 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0901924733 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0933340659 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0964756586 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.0996172512 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1027588439 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1059004365 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1090420292 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1121836218 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1153252145 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1184668072 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1216083998 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
      <visual>
        <origin xyz="0.1247499925 -0.011 0.037" />
        <geometry>
          <box size="0.0015707963 0.006 0.002" />
        </geometry>
        <material name="${prefix}hand_finger" />
      </visual>
    </link>
    <joint name="${prefix}aux_right_finger" type="prismatic">
      <parent link="${prefix}aux_right_rack" />
      <child link="${prefix}aux_right_pad" />
      <axis xyz="1 0 0" />
      <limit lower="0" upper="0.055" effort="174.0" velocity="0.0837758041" />
    </joint>
    <link name="${prefix}base_grasp" />
    <joint name="${prefix}base_grasp_joint" type="fixed">
      <parent link="${prefix}base" />
      <child link="${prefix}base_grasp" />
      <origin xyz="0.119 0.0 0.0" rpy="0 0.0 0" />
    </joint>
    <link name="${prefix}aux_grasp" />
    <joint name="${prefix}aux_grasp_joint" type="fixed">
      <parent link="${prefix}bridge" />
      <child link="${prefix}aux_grasp" />
      <origin xyz="0.119 0.0 0.032" rpy="0 0.0 0" />
    </joint>
  </xacro:macro>
</robot>
