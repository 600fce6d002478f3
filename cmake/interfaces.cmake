# Generates the calling package's msg/, srv/ and action/ files. They may use the types of every
# package that its package.xml names in <depend>.
ament_package_xml()
set(interface_dependencies ${${PROJECT_NAME}_BUILD_DEPENDS})
foreach(dependency rosidl_default_generators ${interface_dependencies})
  find_package(${dependency} REQUIRED)
endforeach()

file(GLOB interfaces CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
  msg/*.msg srv/*.srv action/*.action)
if(interfaces)
  rosidl_generate_interfaces(${PROJECT_NAME} ${interfaces} DEPENDENCIES ${interface_dependencies})
  # CMake refuses to export NumPy's headers from a virtual environment inside the source folder.
  # Packages built on this one find their own.
  set_property(TARGET ${PROJECT_NAME}__rosidl_generator_py PROPERTY INTERFACE_INCLUDE_DIRECTORIES)
endif()
ament_export_dependencies(rosidl_default_runtime)
