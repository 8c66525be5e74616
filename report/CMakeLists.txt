file(READ src/page.css style)
file(CONFIGURE OUTPUT page_style.inc CONTENT [[R"css(@style@)css"]] @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS src/page.css)

tenure_part(tenure_report
  src/ci.cpp src/finding.cpp src/json.cpp src/markup.cpp src/output_file.cpp src/page.cpp
  src/perfetto.cpp src/source_lines.cpp src/stack.cpp src/symbolizer.cpp src/timeline.cpp
  USES tenure_base tenure_validation nlohmann_json::nlohmann_json)
target_include_directories(tenure_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(tenure_report PRIVATE llvm_object LLVMSymbolize)
