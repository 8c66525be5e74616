// A small runtime on LLVM 22's liboffload. It knows nothing of tenure, and has one race in it.
#pragma once

#include <offload/OffloadAPI.h>

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

namespace tiny {

struct Image {
  std::uint64_t library;
  std::string code;
  std::vector<std::string> kernels;
};

struct Program {
  ol_program_handle_t handle;
  std::map<std::string, ol_symbol_handle_t> kernels;
};

struct Context {
  ol_device_handle_t device = nullptr;
  ol_queue_handle_t queue = nullptr;
  /// Guards `programs`, and is held throughout a launch.
  std::mutex mutex;
  std::map<std::shared_ptr<const Image>, Program> programs;
};

/// Failures are thrown as `std::runtime_error`.
class Runtime {
public:
  void add(std::vector<Image> library);
  /// Waits for the library's work, and destroys its programs.
  void remove(std::uint64_t library);

  Context &open(std::size_t device);
  void close(Context &context);

  /// With `library` 0, any library's kernel will do.
  void launch(Context &context, const std::string &kernel, std::uint64_t library,
              const void *arguments, std::size_t size);
  static void wait(Context &context);

  std::vector<std::shared_ptr<Context>> contexts();

private:
  std::shared_ptr<const Image> find(const std::string &kernel, std::uint64_t library);

  /// Guards both lists. It is taken after a context's lock, never before.
  std::mutex mutex_;
  std::vector<std::shared_ptr<const Image>> images_;
  std::vector<std::shared_ptr<Context>> contexts_;
};

} // namespace tiny
