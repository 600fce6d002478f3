<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>cartesian_hand</name>
  <version>0.1.0</version>
  <description>Tasks, simulation and ROS 2 nodes for the Cartesian Hand.</description>
  <maintainer email="maintainers@users.noreply.cartesianhand.example">Cartesianhand maintainers</maintainer>
  <license file="LICENSE">Apache-2.0</license>

  <buildtool_depend>ament_cmake</buildtool_depend>
  <buildtool_depend>ament_cmake_python</buildtool_depend>
  <buildtool_depend>rosidl_default_generators</buildtool_depend>

  <!-- The packages whose types msg/, srv/ and action/ use. -->
  <depend>builtin_interfaces</depend>
  <depend>geometry_msgs</depend>
  <depend>std_msgs</depend>

  <exec_depend>action_msgs</exec_depend>
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>control_msgs</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav2_msgs</exec_depend>
  <exec_depend>rcl_interfaces</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2cli</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>rosidl_default_runtime</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>xacro</exec_depend>

  <!-- The Python libraries of which Ubuntu 24.04 has a version that will do. The others come from
       pip, as pyproject.toml lists them: see docs/install.md. -->
  <exec_depend version_gte="3.13.1">python3-filelock</exec_depend>
  <exec_depend version_gte="1.26">python3-numpy</exec_depend>
  <exec_depend version_gte="10.2">python3-pil</exec_depend>
  <exec_depend version_gte="4.2">python3-platformdirs</exec_depend>
  <exec_depend version_gte="13.7.1">python3-rich</exec_depend>
  <exec_depend version_gte="3.5">python3-serial</exec_depend>
  <exec_depend version_gte="6.0.1">python3-yaml</exec_depend>

  <test_depend>lifecycle_msgs</test_depend>

  <member_of_group>rosidl_interface_packages</member_of_group>

  <export>
    <build_type>ament_cmake</build_type>
  </export>
</package>
