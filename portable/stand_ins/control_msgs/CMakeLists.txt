cmake_minimum_required(VERSION 3.20)
project(control_msgs)

find_package(ament_cmake REQUIRED)
include(../../../cmake/interfaces.cmake)
ament_package()
