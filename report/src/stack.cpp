#include "tenure/report/stack.h"

#include <algorithm>

namespace tenure::report {

bool isSystemSource(std::string_view file) {
  return file.starts_with("/usr/include/") || file.find("/include/c++/") != std::string::npos;
}

bool isUsers(const Frame &frame) {
  constexpr std::array<std::string_view, 8> systems{
      "/libc.so",     "/ld-linux",          "/libstdc++.so",       "/libc++",
      "/libgcc_s.so", "/libLLVMOffload.so", "/libtenure-checker.", "/libtenure-scheduler."};
  const std::string_view name = frame.function;
  // A template's name begins with its return type, so this may miss one that has no source line.
  const bool isStandard = name.starts_with("std::") || name.starts_with("__") || name == "_start";
  return !frame.place.empty() && !isStandard && !isSystemSource(frame.file) &&
         std::ranges::none_of(systems, [&](std::string_view library) {
           return frame.place.find(library) != std::string::npos;
         });
}

Frame sourceOf(std::span<const Frame> stack) {
  const auto users = std::ranges::find_if(stack, isUsers);
  if (users != stack.end())
    return *users;
  return stack.empty() ? Frame() : stack.front();
}

std::vector<Frame> trimmed(std::vector<Frame> stack) {
  if (std::ranges::none_of(stack, isUsers))
    return stack;
  std::vector<Frame> kept;
  for (std::size_t i = 0; i < stack.size(); ++i)
    if (isUsers(stack[i]) || stack[i].function == "exit" ||
        (i + 1 < stack.size() && isUsers(stack[i + 1])))
      kept.push_back(std::move(stack[i]));
  return kept;
}

std::vector<Frame> withoutRuntime(std::vector<Frame> stack) {
  const auto isRuntimes = [](const Frame &frame) {
    // A kernel's entry has the symbol of its name's type information, around a function with no
    // name.
    const bool isEntry = frame.function.starts_with("typeinfo name for ") ||
                         frame.function.starts_with("_ZTS") ||
                         (frame.function.empty() && frame.line != 0);
    const bool isSycls = frame.function.find("sycl::") < frame.function.find_first_of("<(");
    return isEntry || isSycls || !isUsers(frame) ||
           frame.place.find("/libtenure.so") != std::string::npos ||
           frame.file.find("include/sycl/tenure/") != std::string::npos ||
           frame.file.ends_with("include/tenure/work_item.h");
  };
  if (!std::ranges::all_of(stack, isRuntimes))
    std::erase_if(stack, isRuntimes);
  return stack;
}

} // namespace tenure::report
