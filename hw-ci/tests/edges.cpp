#include "session.h"

namespace tenure::hw {
namespace {

Status build(Session &s, std::string_view image) {
  const Result<ProgramHandle> program = s.offload.createProgram(s.context, s.device, image);
  return program.status.ok() ? s.offload.destroyProgram(program.value) : program.status;
}

Status allocate(Session &s, MemoryKind kind, std::size_t size) {
  const Result<MemoryHandle> memory = s.offload.allocate(s.context, s.device, kind, size);
  return memory.status.ok() ? s.offload.free(s.context, memory.value) : memory.status;
}

Status find(Session &s, const std::string &name, SymbolKind kind) {
  return s.offload.getSymbol(s.program, name.c_str(), kind).status;
}

Status fill(Session &s, std::size_t pattern, std::size_t size) {
  return s.offload.fill(s.queue, s.words(MemoryKind::Device, 16), std::vector<std::byte>(pattern),
                        size);
}

Status launch(Session &s, Launch shape) {
  return s.launch(s.queue, s.kernel(s.program, "add"), shape, s.words(MemoryKind::Device), 1U, 0U);
}

// clang-format off
constexpr auto all = std::to_array<Edge>({
  {"ContextWithNoDevice", false, [](Session &s) { return s.offload.createContext({}).status; }},
  {"EmptyImage", false, [](Session &s) { return build(s, ""); }},
  {"ImageOfText", false, [](Session &s) { return build(s, std::string(200, 'x')); }},
  {"AskingAboutAnEmptyImage", true, [](Session &s) { return s.offload.isValidBinary(s.device, "").status; }},
  {"MissingKernel", false, [](Session &s) { return find(s, "absent", SymbolKind::Kernel); }},
  {"MissingGlobal", false, [](Session &s) { return find(s, "absent", SymbolKind::Global); }},
  {"GlobalAsKernel", false, [](Session &s) { return find(s, "counter", SymbolKind::Kernel); }},
  {"KernelAsGlobal", false, [](Session &s) { return find(s, kernelSymbol("add"), SymbolKind::Global); }},
  {"StorageOfAKernel", false, [](Session &s) { return s.offload.globalStorage(s.kernel(s.program, "add")).status; }},
  {"AllocationOfNothing", false, [](Session &s) { return allocate(s, MemoryKind::Device, 0); }},
  {"AllocationOfOneByte", true, [](Session &s) { return allocate(s, MemoryKind::Shared, 1); }},
  // Never shared memory: a driver grants more of that than it has, and can then hang.
  {"AllocationOf64TiB", false, [](Session &s) { return allocate(s, MemoryKind::Device, 1ULL << 46); }},
  {"CopyOfNothing", true, [](Session &s) {
     return s.offload.copy(s.queue, s.words(MemoryKind::Device), "", 0, Direction::ToDevice); }},
  {"FillOfNothing", true, [](Session &s) { return fill(s, 4, 0); }},
  {"FillWithPartOfAPattern", false, [](Session &s) { return fill(s, 4, 6); }},
  {"LaunchOfNoGroups", false, [](Session &s) { return launch(s, {.groups = {1, 0, 1}}); }},
  {"LaunchOfEmptyGroups", false, [](Session &s) { return launch(s, {.groupSize = {1, 0, 1}}); }},
  {"LaunchOfTheLargestGroup", true, [](Session &s) { return launch(s, {.groupSize = {1024, 1, 1}}); }},
  {"LaunchOfTooLargeAGroup", false, [](Session &s) { return launch(s, {.groupSize = {64, 64, 1}}); }},
  {"LaunchWith48KiBOfLocalMemory", true, [](Session &s) { return launch(s, {.localMemory = 48 << 10}); }},
  {"LaunchOfAGlobal", false, [](Session &s) {
     return s.launch(s.queue, s.offload.getSymbol(s.program, "counter", SymbolKind::Global).value, {}, 0UL); }},
  // These two come last, for `edges`.
  {"LaunchWithTooMuchLocalMemory", false, [](Session &s) { return launch(s, {.localMemory = 1 << 24}); }},
  {"LaunchWith64KiBOfLocalMemory", true, [](Session &s) { return launch(s, {.localMemory = 64 << 10}); }},
});
// clang-format on

} // namespace

/// Since 23, liboffload itself refuses more local memory than a device reports, as an invalid
/// argument. The mock answers as the driver does, which has more.
std::span<const Edge> edges() {
  return std::span(all).first(all.size() - (Driver::api() == "22" ? 0 : 2));
}

} // namespace tenure::hw
