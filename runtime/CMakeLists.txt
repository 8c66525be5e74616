add_library(tenure_headers INTERFACE)
target_include_directories(tenure_headers INTERFACE include)

# <offload/OffloadAPI.h> of the version in TENURE_LIBOFFLOAD_VERSION.
add_library(liboffload_description INTERFACE)
target_include_directories(liboffload_description SYSTEM INTERFACE include/tenure/liboffload)

# The folders of lib/tenure, as in src/liboffload/version.h.
set(TENURE_APIS 22 23 trunk PARENT_SCOPE)

# liboffload/api.h, for the libraries that stand in liboffload's place.
add_library(liboffload_api INTERFACE)
target_include_directories(liboffload_api INTERFACE src)
target_link_libraries(liboffload_api INTERFACE tenure_headers llvm_headers)

set(adapter src/liboffload/adapter.cpp src/liboffload/device_queries.cpp
  src/liboffload/cuda_driver.cpp src/liboffload/fill_kernel.cpp
  src/liboffload/library.cpp src/liboffload/identify.cpp)
set(TENURE_ADAPTER_SOURCES ${adapter} PARENT_SCOPE)

# What holds no lifetime: the offload interface and its adapter, fat binaries, the build tools.
add_library(tenure_base_objects OBJECT
  src/base/error.cpp src/base/offload.cpp src/base/settings.cpp src/base/target.cpp
  src/base/temporary_folder.cpp
  src/binary/container.cpp src/binary/descriptor.cpp src/binary/file.cpp src/binary/identify.cpp
  src/toolchain/disk_cache.cpp src/toolchain/entry_points.cpp src/toolchain/system_toolchain.cpp
  src/toolchain/clang.cpp src/toolchain/tools.cpp
  ${adapter}) # Last, because <elf.h> makes macros of the names that LLVM's declares.
target_include_directories(tenure_base_objects PRIVATE include internal src)
target_link_libraries(tenure_base_objects PRIVATE llvm_headers)
set_source_files_properties(src/toolchain/tools.cpp PROPERTIES
  COMPILE_DEFINITIONS TENURE_LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")

add_library(tenure_base STATIC $<TARGET_OBJECTS:tenure_base_objects>)
# internal/ has what the other parts may use, but users may not.
target_include_directories(tenure_base PUBLIC include internal)
target_link_libraries(tenure_base PRIVATE llvm_object ${CMAKE_DL_LIBS})

# The rest, which the harness also compiles with scheduling points in it.
set(core
  src/core/allocations.cpp src/core/in_flight_kernels.cpp
  src/core/arguments.cpp src/core/in_flight_work.cpp src/core/building.cpp src/core/bundle.cpp
  src/core/context.cpp src/core/context_state.cpp src/core/driver.cpp src/core/fork.cpp
  src/core/kernel_record.cpp src/core/program.cpp src/core/program_cache.cpp src/core/queue.cpp
  src/core/registry.cpp src/core/runtime.cpp src/core/runtime_state.cpp src/core/selection.cpp
  src/core/exit.cpp src/core/markers.cpp src/core/postponed_frees.cpp src/core/tickets.cpp
  src/core/snapshot.cpp src/process/default_offload.cpp src/process/entry_points.cpp)
set(TENURE_CORE_SOURCES ${core} PARENT_SCOPE)

set(sycl
  src/sycl/device.cpp src/sycl/exception.cpp src/sycl/handler.cpp src/sycl/kernel.cpp
  src/sycl/async_errors.cpp src/sycl/command.cpp src/sycl/command_graph.cpp
  src/sycl/device_queue.cpp src/sycl/event.cpp src/sycl/graph_waits.cpp
  src/sycl/command_dispatcher.cpp src/sycl/queue.cpp
  src/sycl/access_history.cpp src/sycl/accessor.cpp src/sycl/buffer.cpp src/sycl/byte_range.cpp
  src/sycl/host_access.cpp src/sycl/property.cpp src/sycl/replica.cpp src/sycl/requirements.cpp
  src/sycl/storage.cpp src/sycl/image.cpp src/sycl/kernel_bundle.cpp src/sycl/kernel_needs.cpp
  src/sycl/specialization.cpp)
set(TENURE_SYCL_SOURCES ${sycl} PARENT_SCOPE)

add_library(tenure SHARED ${core} ${sycl} $<TARGET_OBJECTS:tenure_base_objects>)
target_include_directories(tenure PUBLIC include PRIVATE internal src)
target_compile_options(tenure PRIVATE ${TENURE_SUBJECT_FLAGS})
target_link_libraries(tenure PRIVATE llvm_object ${CMAKE_DL_LIBS} Threads::Threads)
# Its exit and fork handlers must not be unmapped with the plugin that brought it in.
# Nor may it bind to a plugin's copy of an inline function, which would keep that plugin loaded.
target_link_options(tenure PRIVATE LINKER:-z,nodelete LINKER:-Bsymbolic)

# Raise this when a binary that was built before would misbehave (docs/install.md).
set(TENURE_ABI 1)
set(TENURE_ABI ${TENURE_ABI} PARENT_SCOPE)
set(exports ${CMAKE_CURRENT_BINARY_DIR}/exports.map)
configure_file(src/exports.map.in ${exports} @ONLY)
target_link_options(tenure PRIVATE LINKER:--version-script=${exports})
set_target_properties(tenure PROPERTIES SOVERSION ${TENURE_ABI} LINK_DEPENDS ${exports})
# Binaries of release 0.1.0 have ABI 1, but ask the loader for the unversioned name. So with any other
# ABI that name is not a symbolic link but a linker script, which linkers follow and the loader refuses.
if(NOT TENURE_ABI EQUAL 1)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/libtenure.ld)
  file(WRITE ${script} "INPUT(libtenure.so.${TENURE_ABI})\n")
  add_custom_command(TARGET tenure POST_BUILD
    COMMAND cp --remove-destination ${script} $<TARGET_LINKER_FILE:tenure>)
endif()

add_library(tenure-exit MODULE src/process/exit_handler.cpp)
target_include_directories(tenure-exit PRIVATE include)
add_dependencies(tenure tenure-exit)
