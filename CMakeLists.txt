cmake_minimum_required(VERSION 3.20)
project(cartesian_hand)

# Each becomes an executable that calls main() of cartesian_hand_ros.ros.<name>.
set(nodes driver goal_checker sim task_executor)

find_package(ament_cmake REQUIRED)
find_package(ament_cmake_python REQUIRED)
include(cmake/interfaces.cmake)

ament_python_install_package(cartesian_hand_ros SETUP_CFG cmake/entry_points.cfg)
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME} PATTERN __pycache__ EXCLUDE)
install(FILES LICENSE DESTINATION share/${PROJECT_NAME})

# torch usually lives in a virtual environment. Executables use the one that was active for the
# build, or else whichever is active when they start. A shebang cannot hold a space.
cmake_path(GET Python3_EXECUTABLE PARENT_PATH python_folder)
if(EXISTS "${python_folder}/../pyvenv.cfg" AND NOT Python3_EXECUTABLE MATCHES " ")
  set(interpreter "${Python3_EXECUTABLE}")
else()
  set(interpreter "/usr/bin/env python3")
endif()

function(install_executable name module destination)
  configure_file(cmake/executable.py.in executables/${name} @ONLY)
  install(PROGRAMS "${PROJECT_BINARY_DIR}/executables/${name}" DESTINATION ${destination})
endfunction()

foreach(node ${nodes})
  install_executable(${node} cartesian_hand_ros.ros.${node} lib/${PROJECT_NAME})
endforeach()
install_executable(cartesian-hand cartesian_hand_ros.cli bin)

# colcon test tries the installation itself, in simulation. The whole suite is ./run test.
if(BUILD_TESTING)
  add_test(NAME cap_over_ros COMMAND "${CMAKE_INSTALL_PREFIX}/bin/cartesian-hand" demo --speed 0)
  set_property(TEST cap_over_ros PROPERTY ENVIRONMENT
    ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST "CARTESIAN_HAND_HOME=${PROJECT_BINARY_DIR}/home")
endif()

ament_package()
