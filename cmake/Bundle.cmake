# What goes into the bundle for GPU runners (docs/hardware.md).
set(TENURE_HW_TARGETS "sm_80;sm_90;gfx90a;gfx942;spirv64" CACHE STRING
    "The architectures that the bundle has kernels for")

# Builds all that the bundle holds.
add_custom_target(hw-contents)

# tenure_hw_add(ITEM...)
# Puts targets, files and folders into the bundle. Each keeps the path that it has in the build or
# source tree, so what finds its neighbours here finds them there. A custom target is only built:
# name its outputs too.
function(tenure_hw_add)
  set(only COMPONENT hw EXCLUDE_FROM_ALL)
  foreach(item ${ARGN})
    if(TARGET ${item})
      add_dependencies(hw-contents ${item})
      tenure_install_target(${item} ${only})
      continue()
    endif()
    cmake_path(ABSOLUTE_PATH item NORMALIZE)
    cmake_path(IS_PREFIX PROJECT_BINARY_DIR ${item} built)
    set(tree ${PROJECT_SOURCE_DIR})
    if(built)
      set(tree ${PROJECT_BINARY_DIR})
    endif()
    cmake_path(GET item PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${tree})
    install(CODE "file(INSTALL [[${item}]] DESTINATION \"\${CMAKE_INSTALL_PREFIX}/${folder}\"
                       USE_SOURCE_PERMISSIONS)" ${only})
  endforeach()
endfunction()

# tenure_hw_suite(NAME COMMAND 'shell text' [WITH items...] [NEEDS tools...])
# Lists a suite for the bundle's `run`, and adds the items. It runs at the top of the bundle, with
# TENURE_OFFLOAD=liboffload, the GPU's architecture in TENURE_HW_TARGET, liboffload's version in
# TENURE_HW_API, and a folder for what it wants kept in RESULTS. Status 0 passes and 77 skips; so
# does a missing tool, by name. A GoogleTest program's own tests are listed one by one.
function(tenure_hw_suite name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" COMMAND "WITH;NEEDS")
  tenure_hw_add(${arg_WITH})
  list(JOIN arg_NEEDS " " needs)
  file(WRITE ${PROJECT_BINARY_DIR}/suites/${name} "# needs: ${needs}\n${arg_COMMAND}\n")
  tenure_hw_add(${PROJECT_BINARY_DIR}/suites/${name})
endfunction()
