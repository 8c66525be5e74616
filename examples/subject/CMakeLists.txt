tenure_add_subject(tiny-subject subject.cpp tiny_runtime.cpp)

tenure_add_subject(tiny-subject-mended subject.cpp tiny_runtime.cpp)
target_compile_definitions(tiny-subject-mended PRIVATE TINY_MENDED)
