set(folder ${PROJECT_BINARY_DIR}/examples)
foreach(example first_kernel reduction matrix_product)
  tenure_sycl_binary(${example} ${folder}/${example} ${example}.cpp)
  tenure_sycl_test(${example} examples/${example} WITH ${example} ${folder}/${example})
endforeach()

tenure_sycl_binary(plugin_host ${folder}/plugin_host plugin_host.cpp TARGETS mock)
foreach(answer 1 2)
  tenure_sycl_binary(plugin-${answer} ${folder}/plugin-${answer}.so plugin.cpp
    OPTIONS -fPIC -DANSWER=${answer} LINK -shared)
endforeach()
tenure_sycl_test(plugin_host examples/plugin_host examples/plugin-1.so examples/plugin-2.so
  WITH plugin_host plugin-1 plugin-2
       ${folder}/plugin_host ${folder}/plugin-1.so ${folder}/plugin-2.so)

# Each stays clean whichever offload call fails.
foreach(command first_kernel reduction matrix_product "plugin_host;./plugin-1.so;./plugin-2.so")
  list(GET command 0 example)
  add_test(NAME ${example}_swept COMMAND tenure-tool run --sweep -- ./${command} WORKING_DIRECTORY ${folder})
  # With this the host of plugins takes a few steps, and not a thousand.
  set_tests_properties(${example}_swept PROPERTIES ENVIRONMENT TENURE_SEARCHED=1)
endforeach()
