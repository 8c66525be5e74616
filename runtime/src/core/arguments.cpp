#include "core/arguments.h"

#include "base/text.h"

#include <algorithm>

namespace tenure::core {

void KernelArguments::check(const BuiltKernel &kernel, const Launch &launch,
                            std::string_view location) {
  const KernelTraits &traits = kernel.definition.traits;
  const std::string &name = kernel.definition.record->name;
  const std::size_t count = launch.arguments.size();
  if (traits.arguments && *traits.arguments != count)
    fail(Errc::InvalidArgument, "the call site ", location, location.empty() ? "" : " ", "passes ",
         count, " arguments to kernel ", name, ", but its image in ", kernel.program.image->origin,
         " takes ", *traits.arguments);
  if (rewrites(traits) && count > limits::arguments)
    fail(Errc::InvalidArgument, "kernel ", name, " has more than the limit of ", limits::arguments,
         " arguments");
}

KernelArguments::KernelArguments(const KernelTraits &traits, const Launch &launch,
                                 AssertRecord *record)
    : launch_(launch), localMemory_(static_cast<std::uint32_t>(launch.localMemory)),
      record_(record) {

  Argument *const begin = arguments_.data();
  Argument *end = begin;
  for (std::size_t i = 0; i < launch.arguments.size(); ++i)
    if ((traits.eliminated >> i & 1) == 0)
      *end++ = launch.arguments[i];
  if (traits.localMemoryArgument) {
    Argument *const at = std::min(begin + *traits.localMemoryArgument, end);
    std::copy_backward(at, end, end + 1);
    *at = Argument::of(localMemory_);
    ++end;
  }
  if (traits.asserts)
    *end++ = Argument::of(record_);
  launch_.arguments = {begin, end};
}

} // namespace tenure::core
