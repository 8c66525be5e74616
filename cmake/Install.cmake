# The public surface (docs/install.md). TenureConfig.cmake.in gives the same names to an installed tree.
add_library(tenure_runtime_api INTERFACE)
target_link_libraries(tenure_runtime_api INTERFACE tenure)
target_compile_features(tenure_runtime_api INTERFACE cxx_std_20)
add_library(tenure_mock_api INTERFACE)
target_link_libraries(tenure_mock_api INTERFACE tenure_mock tenure_runtime_api)

add_library(Tenure::runtime ALIAS tenure_runtime_api)
add_library(Tenure::mock ALIAS tenure_mock_api)
add_executable(Tenure::tenure ALIAS tenure-tool)
# For TenureFunctions.cmake alone.
add_library(Tenure::subject ALIAS tenure_subject)
add_library(Tenure::instrument ALIAS tenure-instrument)
foreach(version ${TENURE_APIS})
  add_library(Tenure::liboffload-${version} ALIAS tenure-dropin-${version})
endforeach()
add_library(Tenure::liboffload-description ALIAS liboffload_description)
add_library(Tenure::liboffload-headers ALIAS llvm_headers)
if(TENURE_SANITIZER)
  return()
endif()
add_executable(Tenure::compiler ALIAS tenure-c++)
if(NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()

set(installed tenure-tool tenure-c++ tenure-host-plugin tenure tenure-exit tenure-mock tenure-subject tenure-sycl-subject tenure-blank
    tenure-instrument ${TENURE_RUN_LIBRARIES})
add_custom_target(installed DEPENDS ${installed})
foreach(target ${installed})
  tenure_install_target(${target})
endforeach()
install(TARGETS tenure_mock tenure_validation tenure_models DESTINATION lib/tenure)

# Another release of Debian has other versions of these, so the tree has its own copies.
find_library(TENURE_FMT fmt REQUIRED)
foreach(library IN ITEMS "${TENURE_FMT};libfmt-dev" "${TENURE_MIMALLOC};libmimalloc-dev")
  list(POP_BACK library package)
  install(CODE "file(INSTALL [[${library}]] DESTINATION \"\${CMAKE_INSTALL_PREFIX}/lib/tenure\"
                     FOLLOW_SYMLINK_CHAIN)")
  install(FILES /usr/share/doc/${package}/copyright DESTINATION share/doc/tenure/licences
    RENAME ${package} OPTIONAL)
endforeach()
install(PROGRAMS tools/tenure-slurm tools/tenure-compare-header DESTINATION bin)

install(DIRECTORY runtime/include/ executor/subject/include/ DESTINATION include
  PATTERN .clang-tidy EXCLUDE)
foreach(header chooser faults layer ledger mock op recorder testing)
  install(FILES mockoffload/include/tenure/mock/${header}.h DESTINATION include/tenure/mock)
endforeach()
foreach(header calls.def chooser.h fault_injector.h op.h)
  install(FILES validation/include/tenure/validation/${header} DESTINATION include/tenure/validation)
endforeach()
install(FILES models/include/tenure/models/rule.h DESTINATION include/tenure/models)
install(FILES LICENSE README.md DESTINATION share/doc/tenure)
# The demo and the SYCL examples' build file need the checkout.
install(DIRECTORY docs examples DESTINATION share/doc/tenure
  REGEX "examples/(demo|sycl/CMakeLists.txt)$" EXCLUDE)
install(DIRECTORY scenarios/library scenarios/sycl DESTINATION share/doc/tenure/scenarios)

include(CMakePackageConfigHelpers)
configure_file(cmake/TenureConfig.cmake.in package/TenureConfig.cmake @ONLY)
write_basic_package_version_file(package/TenureConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/Tenure)
install(FILES cmake/TenureFunctions.cmake DESTINATION lib/cmake/Tenure)
foreach(package tenure tenure-instrument)
  configure_file(cmake/${package}.pc.in lib/pkgconfig/${package}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/lib/pkgconfig/${package}.pc DESTINATION lib/pkgconfig)
endforeach()

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME tenure)
set(CPACK_PACKAGE_CONTACT "The tenure project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "SYCL runtime on liboffload, and a hunter of lifetime bugs")
set(CPACK_PACKAGE_DESCRIPTION "A compiler driver, a runtime, mock GPUs, a checker and a search.")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/DebianLinks.cmake)
set(CPACK_PROJECT_CONFIG_FILE ${PROJECT_BINARY_DIR}/PackagePrefix.cmake)
file(CONFIGURE OUTPUT ${CPACK_PROJECT_CONFIG_FILE} @ONLY CONTENT [[
if(CPACK_GENERATOR STREQUAL "DEB")
  set(CPACK_PACKAGING_INSTALL_PREFIX /opt/tenure)
endif()
]])
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-22, lld-22, llvm-22, libzstd1, zlib1g")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "liboffload-22-dev, libclc-22, spirv-tools")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS
  "gdb, jq, pkgconf, libboost-context1.81-dev | libboost-context-dev, libfmt-dev, libgmock-dev")
include(CPack)

if(TENURE_TESTS)
  add_test(NAME install_test COMMAND ${PROJECT_SOURCE_DIR}/tools/tests/install_test.sh
    ${PROJECT_BINARY_DIR} "${CPACK_DEBIAN_PACKAGE_DEPENDS}")
  add_test(NAME release_test
    COMMAND ${PROJECT_SOURCE_DIR}/tools/tests/release/release_test.sh ${PROJECT_BINARY_DIR})
  # Each writes the build folder's install_manifest.txt.
  set_tests_properties(install_test release_test PROPERTIES RESOURCE_LOCK install)
endif()
