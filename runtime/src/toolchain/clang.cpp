#include "toolchain/clang.h"

#include "base/text.h"

namespace tenure::toolchain {

std::vector<std::string> targetOptions(const Target &target) {
  std::vector<std::string> words{"-nogpulib", "--target=" + target.triple};
  switch (target.family()) {
  case Family::X86:
    words.emplace_back("-fPIC");
    break;
  case Family::Nvidia:
    // The oldest PTX that the GPU has. Otherwise clang goes by the CUDA that it finds, or with none
    // by a version that no current GPU has.
    words.insert(words.end(), {"-march=" + target.arch, "--cuda-feature=-ptx42"});
    break;
  case Family::Amd:
    words.push_back("-mcpu=" + target.arch);
    break;
  case Family::SpirV:
    break;
  case Family::Unknown:
    fail(Errc::Unsupported, "cannot compile for ", target.name());
  }
  return words;
}

std::vector<std::string> deviceOptions(const Target &target) {
  std::vector<std::string> words = targetOptions(target);
  words.insert(words.end(), {"-O2", "-Xclang", "-fsycl-is-device", "-Xclang", "-aux-triple",
                             "-Xclang", "x86_64-pc-linux-gnu"});
  // Shared and host memory are fine-grained and across the bus, where AMD's fastest atomics do not
  // work.
  if (target.family() == Family::Amd)
    words.insert(words.end(), {"-fatomic-fine-grained-memory", "-fatomic-remote-memory"});
  return words;
}

const char *outputOption(const Target &target) {
  return target.family() == Family::Nvidia ? "-S" : "-c";
}

std::string registrationSource(std::string_view container) {
  std::string text = concat(R"(
    void __sycl_register_lib(const void *, __SIZE_TYPE__);
    void __sycl_unregister_lib(const void *, __SIZE_TYPE__);
    __attribute__((section(".sycl_fatbin"), aligned(8), visibility("protected")))
    const unsigned char tenureFatBinary[)",
                            container.size(), "] = \"");
  constexpr std::string_view digits = "0123456789abcdef";
  for (const char byte : container)
    text += {'\\', 'x', digits[byte >> 4 & 15], digits[byte & 15]};
  return text + R"(";
    __attribute__((constructor(101))) static void load(void) {
      __sycl_register_lib(tenureFatBinary, sizeof tenureFatBinary);
    }
    __attribute__((destructor(101))) static void unload(void) {
      __sycl_unregister_lib(tenureFatBinary, sizeof tenureFatBinary);
    })";
}

} // namespace tenure::toolchain
