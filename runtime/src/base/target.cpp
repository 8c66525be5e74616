#include "tenure/target.h"

#include "base/text.h"

#include <algorithm>
#include <cctype>

namespace tenure {
namespace {

/// Whether `name` is `prefix`, a digit, and then letters and digits.
bool isArch(std::string_view name, std::string_view prefix) {
  if (!name.starts_with(prefix) || name.size() == prefix.size())
    return false;
  name.remove_prefix(prefix.size());
  return std::isdigit(static_cast<unsigned char>(name.front())) != 0 &&
         std::ranges::all_of(name, [](unsigned char c) { return std::isalnum(c) != 0; });
}

} // namespace

Target Target::named(std::string_view name) {
  if (name == "x86_64")
    return {"x86_64-unknown-linux-gnu", ""};
  if (name == "spirv64")
    return {"spirv64-unknown-unknown", ""};
  if (isArch(name, "sm_"))
    return {"nvptx64-nvidia-cuda", std::string(name)};
  if (isArch(name, "gfx"))
    return {"amdgcn-amd-amdhsa", std::string(name)};
  fail(Errc::InvalidArgument, "'", name,
       "' is no target: expected x86_64, sm_NN, gfxNNN or spirv64");
}

std::string Target::name() const {
  switch (family()) {
  case Family::X86:
    return "x86_64";
  case Family::SpirV:
    return "spirv64";
  default:
    return arch.empty() ? triple : arch;
  }
}

Family Target::family() const {
  if (triple.starts_with("x86_64"))
    return Family::X86;
  if (triple.starts_with("nvptx64"))
    return Family::Nvidia;
  if (triple.starts_with("amdgcn"))
    return Family::Amd;
  return triple.starts_with("spirv64") ? Family::SpirV : Family::Unknown;
}

unsigned Target::computeCapability() const {
  unsigned number = 0;
  if (arch.starts_with("sm_"))
    std::from_chars(arch.data() + 3, arch.data() + arch.size(), number);
  return number;
}

unsigned Target::subGroupSize() const {
  // AMD's wavefronts have 64 lanes before gfx1000, and by default 32 from there on.
  return family() == Family::Amd && !arch.starts_with("gfx1") ? 64 : 32;
}

} // namespace tenure
