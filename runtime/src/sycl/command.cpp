// From a `Command` to the core's queue.
#include "sycl/command.h"

namespace sycl::detail {
namespace {

/// A global is private to its source file, or its library's, or else another library's.
tenure::core::GlobalStorage locate(const tenure::Queue &queue, const Command::GlobalCopy &copy) {
  const std::string name = copy.key.name();
  const std::string own = tenure::on_device::privateName(name, copy.key.unit);
  const std::array<tenure::Global, 3> candidates{
      {{own, copy.library}, {name, copy.library}, {name}}};
  for (const tenure::Global &global : candidates) {
    try {
      return tenure::core::locate(queue, global, copy.offset, copy.host.size);
    } catch (const tenure::Error &error) {
      if (error.code() != tenure::Errc::NotFound)
        throw;
    }
  }
  raise(errc::invalid, "no kernel that suits the device uses the device_global");
}

void copyGlobal(const tenure::Queue &queue, const Command::GlobalCopy &copy) {
  const tenure::core::GlobalStorage storage = copy.found.program ? copy.found : locate(queue, copy);
  if (copy.host.to != nullptr)
    return tenure::core::read(queue, storage, copy.host.to);
  queue.event().wait(); // Earlier work may yet write the source.
  tenure::core::write(queue, storage, copy.host.from);
}

} // namespace

std::uint64_t Command::enqueue(const tenure::Queue &core) {
  for (const Fill &fill : first)
    core.fill(fill.to, fill.pattern, fill.size);
  if (auto *launch = std::get_if<Launch>(&action)) {
    llvm::SmallVector<tenure::Argument, 4> passed;
    for (const Slot &slot : arguments)
      passed.emplace_back(bytes.data() + slot.offset, slot.size, slot.alignment);
    tenure::Launch &shape = launch->shape;
    shape.arguments = passed;
    if (const auto *borrowed = std::get_if<const tenure::CallSite *>(&launch->kernel))
      return core.launch(**borrowed, shape);
    if (const auto *site = std::get_if<tenure::CallSite>(&launch->kernel))
      return core.launch(*site, shape);
    return core.launch(std::get<tenure::Kernel>(launch->kernel), shape);
  }
  if (const auto *copy = std::get_if<Copy>(&action))
    core.copy(copy->to, copy->from, copy->size);
  else if (const auto *copies = std::get_if<Copies>(&action))
    for (const Copy &each : *copies)
      core.copy(each.to, each.from, each.size);
  else if (const auto *fill = std::get_if<Fill>(&action))
    core.fill(fill->to, fill->pattern, fill->size);
  else if (const auto *global = std::get_if<GlobalCopy>(&action))
    copyGlobal(core, *global);
  return core.mark();
}

bool Command::isEmpty() const {
  if (const auto *copy = std::get_if<Copy>(&action))
    return copy->size == 0;
  if (const auto *copies = std::get_if<Copies>(&action))
    return copies->empty();
  if (const auto *fill = std::get_if<Fill>(&action))
    return fill->size == 0;
  if (const auto *global = std::get_if<GlobalCopy>(&action))
    return global->host.size == 0;
  return std::holds_alternative<std::monostate>(action);
}

void Command::buildKernel(const tenure::Queue &core) {
  bundle.reset();
  if (auto *global = std::get_if<GlobalCopy>(&action))
    global->found = locate(core, *global);
  auto *launch = std::get_if<Launch>(&action);
  if (launch == nullptr)
    return;
  if (const auto *borrowed = std::get_if<const tenure::CallSite *>(&launch->kernel))
    launch->kernel = core.kernel(**borrowed);
  else if (const auto *site = std::get_if<tenure::CallSite>(&launch->kernel))
    launch->kernel = core.kernel(*site);
}

} // namespace sycl::detail
