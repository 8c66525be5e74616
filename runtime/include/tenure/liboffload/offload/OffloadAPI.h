/* liboffload's C API as tenure knows it, for code that has no header of LLVM's at hand. Define
 * TENURE_LIBOFFLOAD_VERSION as 22, 23, or 24 for trunk; `tenure_add_subject` does.
 * docs/liboffload.md says how to compare this with a real header. */
#ifndef TENURE_OFFLOAD_API_H
#define TENURE_OFFLOAD_API_H

#if !defined(TENURE_LIBOFFLOAD_VERSION) || TENURE_LIBOFFLOAD_VERSION < 22 ||                       \
    TENURE_LIBOFFLOAD_VERSION > 24
#error "TENURE_LIBOFFLOAD_VERSION must be 22, 23, or 24 for trunk"
#endif

/* NOLINTBEGIN(modernize-*,readability-identifier-naming): this is C, with liboffload's names. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define OL_APICALL
#define OL_APIEXPORT
#define OL_SUCCESS NULL
#define OL_VERSION_MAJOR 0
#define OL_VERSION_MINOR 0
#define OL_VERSION_PATCH 1
#if TENURE_LIBOFFLOAD_VERSION >= 23
#define OL_INIT_ARGS_INIT {sizeof(ol_init_args_t), 0, NULL}
#define OL_KERNEL_LAUNCH_PROP_END {OL_KERNEL_LAUNCH_PROP_TYPE_NONE, NULL}
#endif

/* The types that are the same in every version. */
typedef struct ol_platform_impl_t *ol_platform_handle_t;
typedef struct ol_device_impl_t *ol_device_handle_t;
typedef struct ol_context_impl_t *ol_context_handle_t;
typedef struct ol_program_impl_t *ol_program_handle_t;
typedef struct ol_symbol_impl_t *ol_symbol_handle_t;
typedef struct ol_queue_impl_t *ol_queue_handle_t;
typedef struct ol_event_impl_t *ol_event_handle_t;
typedef const struct ol_error_struct_t *ol_result_t;
typedef uint32_t ol_device_fp_capability_flags_t;
typedef uint32_t ol_memory_register_flags_t;
typedef bool (*ol_device_iterate_cb_t)(ol_device_handle_t, void *);
typedef void (*ol_host_function_cb_t)(void *);

/* clang-format off */
typedef enum ol_platform_backend_t {
  OL_PLATFORM_BACKEND_UNKNOWN, OL_PLATFORM_BACKEND_CUDA, OL_PLATFORM_BACKEND_AMDGPU,
  OL_PLATFORM_BACKEND_LEVEL_ZERO, OL_PLATFORM_BACKEND_HOST,
  OL_PLATFORM_BACKEND_LAST, OL_PLATFORM_BACKEND_FORCE_UINT32 = INT32_MAX
} ol_platform_backend_t;

typedef enum ol_device_type_t {
  OL_DEVICE_TYPE_DEFAULT, OL_DEVICE_TYPE_ALL, OL_DEVICE_TYPE_GPU, OL_DEVICE_TYPE_CPU,
  OL_DEVICE_TYPE_HOST,
  OL_DEVICE_TYPE_LAST, OL_DEVICE_TYPE_FORCE_UINT32 = INT32_MAX
} ol_device_type_t;

typedef enum ol_device_fp_capability_flag_t {
  OL_DEVICE_FP_CAPABILITY_FLAG_CORRECTLY_ROUNDED_DIVIDE_SQRT = 1 << 0,
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_NEAREST = 1 << 1,
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_ZERO = 1 << 2,
  OL_DEVICE_FP_CAPABILITY_FLAG_ROUND_TO_INF = 1 << 3,
  OL_DEVICE_FP_CAPABILITY_FLAG_INF_NAN = 1 << 4,
  OL_DEVICE_FP_CAPABILITY_FLAG_DENORM = 1 << 5,
  OL_DEVICE_FP_CAPABILITY_FLAG_FMA = 1 << 6,
  OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT = 1 << 7,
  OL_DEVICE_FP_CAPABILITY_FLAG_LAST = 1 << 8, OL_DEVICE_FP_CAPABILITY_FLAG_FORCE_UINT32 = INT32_MAX
} ol_device_fp_capability_flag_t;

typedef enum ol_symbol_kind_t {
  OL_SYMBOL_KIND_KERNEL, OL_SYMBOL_KIND_GLOBAL_VARIABLE,
  OL_SYMBOL_KIND_LAST, OL_SYMBOL_KIND_FORCE_UINT32 = INT32_MAX
} ol_symbol_kind_t;

typedef enum ol_event_info_t {
  OL_EVENT_INFO_QUEUE, OL_EVENT_INFO_IS_COMPLETE,
  OL_EVENT_INFO_LAST, OL_EVENT_INFO_FORCE_UINT32 = INT32_MAX
} ol_event_info_t;

typedef enum ol_alloc_type_t {
  OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED,
  OL_ALLOC_TYPE_LAST, OL_ALLOC_TYPE_FORCE_UINT32 = INT32_MAX
} ol_alloc_type_t;

typedef enum ol_mem_info_t {
  OL_MEM_INFO_DEVICE, OL_MEM_INFO_BASE, OL_MEM_INFO_SIZE, OL_MEM_INFO_TYPE,
  OL_MEM_INFO_LAST, OL_MEM_INFO_FORCE_UINT32 = INT32_MAX
} ol_mem_info_t;
/* clang-format on */

typedef struct ol_dimensions_t {
  uint32_t x, y, z;
} ol_dimensions_t;

typedef struct ol_kernel_launch_size_args_t {
  size_t Dimensions;
  ol_dimensions_t NumGroups, GroupSize;
  size_t DynSharedMemory;
} ol_kernel_launch_size_args_t;

typedef struct ol_code_location_t {
  const char *FunctionName, *SourceFile;
  uint32_t LineNumber, ColumnNumber;
} ol_code_location_t;

#define TENURE_OL(name, ...)                                                                       \
  ol_result_t name(__VA_ARGS__);                                                                   \
  ol_result_t name##WithCodeLoc(__VA_ARGS__, ol_code_location_t *);
#define TENURE_OL_WITHOUT_PARAMETERS(name)                                                         \
  ol_result_t name(void);                                                                          \
  ol_result_t name##WithCodeLoc(ol_code_location_t *);
#include "../versions.def"
#undef TENURE_OL
#undef TENURE_OL_WITHOUT_PARAMETERS

typedef struct ol_error_struct_t {
  ol_errc_t Code;
  const char *Details;
} ol_error_struct_t;

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*,readability-identifier-naming) */

#endif
